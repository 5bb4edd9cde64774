//! The routes that grant and bind items. A change is stored first, and applied while its
//! character is in no location.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use wego_protocol::limits::is_plain_text;
use wego_protocol::net::Entropy;
use wego_protocol::{ItemId, Slot};

use super::call::{Answer, Call, Failure, account_id, ok, retry_key};
use crate::store::{ChangeState, ItemChange, Store, StoredItem, past_damage};

/// A corpse must be able to hold them all.
const MAX_ITEMS: usize = 200;
const MAX_REFERENCE_CHARS: usize = 256;

#[derive(Deserialize)]
struct Grant {
    kind: String,
    #[serde(default)]
    bound: bool,
    reference: Option<String>,
}

#[derive(Deserialize)]
struct Binding {
    bound: bool,
    reference: Option<String>,
}

/// Ids are strings, since they are too large for JavaScript's numbers.
pub(super) fn describe_item(item: &StoredItem) -> Value {
    json!({ "item": item.id.to_string(), "kind": item.kind, "bound": item.bound, "reference": item.reference })
}

pub(super) fn describe_change(change: &ItemChange) -> Value {
    json!({ "item": change.item.to_string(), "bound": change.bound, "reference": change.reference, "state": change.state })
}

fn check_reference(reference: Option<&str>) -> Result<(), Failure> {
    let fit = reference.is_none_or(|text| is_plain_text(text, MAX_REFERENCE_CHARS));
    fit.then_some(()).ok_or_else(|| {
        Failure::invalid(format_args!(
            "reference: expected 1 to {MAX_REFERENCE_CHARS} plain characters"
        ))
    })
}

/// Those that he has, and those that are on their way to him.
fn items_of(store: &mut dyn Store, account: &str) -> anyhow::Result<Vec<ItemId>> {
    let held = store.character(account)?.into_iter().flat_map(|holder| holder.items);
    let coming = store.pending_item_changes(account)?.into_iter().filter_map(|change| change.new);
    Ok(held.chain(coming).map(|item| item.id).collect())
}

pub(super) async fn grant(call: &Call, id: &str, key: &str) -> Answer {
    let (id, key) = (account_id(id)?, format!("grant/{}", retry_key(key)?));
    let Grant { kind, bound, reference } = call.json()?;
    check_reference(reference.as_deref())?;
    let world = call.hub(|hub, _| hub.config().game.world.clone()).await?;
    let world = world.ok_or_else(|| Failure::conflict("this server has no world"))?;
    let rules = world.rules.clone();
    let kind = rules
        .kind(&kind)
        .ok_or_else(|| Failure::invalid(format_args!("kind: there is no item called {kind:?}")))?;
    if rules.edition([kind]) > world.edition() {
        let why = "kind: this world admits clients that are too old for that item; give one to an NPC or a container first";
        return Err(Failure::conflict(why));
    }
    let item = rules.new_item(ItemId(Entropy::system().word() >> 1), kind);
    let new = Some(StoredItem::new(&rules, Slot::Inventory, &item));
    let change = ItemChange { item: item.id, new, bound, reference, state: ChangeState::Pending };
    let (account, name) = (id.clone(), key.clone());
    call.change_store(move |store| {
        let wish = |change: &ItemChange| {
            (
                change.new.as_ref().map(|item| item.kind.clone()),
                change.bound,
                change.reference.clone(),
            )
        };
        match store.item_change(&account, &name)? {
            Some(earlier) if wish(&earlier) == wish(&change) => Ok(()),
            Some(_) => Err(Failure::conflict("this key has been used for another grant")),
            None if items_of(store, &account)?.len() >= MAX_ITEMS => {
                Err(Failure::conflict(format_args!("he has {MAX_ITEMS} items already")))
            }
            None => Ok(store.put_item_change(&account, &name, &change)?),
        }
    })
    .await?;
    apply_and_reply(call, id, key).await
}

pub(super) async fn bind(call: &Call, id: &str, item: &str) -> Answer {
    let item =
        ItemId(item.parse().map_err(|_| Failure::invalid("an item's id is a decimal number"))?);
    let (id, key, Binding { bound, reference }) =
        (account_id(id)?, format!("bind/{item}"), call.json()?);
    check_reference(reference.as_deref())?;
    let (account, name) = (id.clone(), key.clone());
    call.change_store(move |store| match store.item_change(&account, &name)? {
        _ if !items_of(store, &account)?.contains(&item) => {
            Err(Failure::missing("he has no such item"))
        }
        // A retry must not call him out of his location again.
        Some(earlier)
            if earlier.state != ChangeState::Missed
                && (earlier.bound, &earlier.reference) == (bound, &reference) =>
        {
            Ok(())
        }
        _ => Ok(store.put_item_change(
            &account,
            &name,
            &ItemChange { item, new: None, bound, reference, state: ChangeState::Pending },
        )?),
    })
    .await?;
    apply_and_reply(call, id, key).await
}

/// Has the change under `key` applied as soon as it can be, and replies with how it stands.
async fn apply_and_reply(call: &Call, id: Arc<str>, key: String) -> Answer {
    let (account, name) = (id.clone(), key.clone());
    let mut change = call.store(move |store| Ok(store.item_change(&account, &name)?)).await?;
    if change.as_ref().is_some_and(|change| change.state == ChangeState::Pending) {
        let account = id.clone();
        let apply = move |store: &mut dyn Store, in_world: bool| {
            if !in_world {
                // If that fails it stays pending, as the reply then says.
                past_damage(store, |store| store.fetch_character(&id)).ok();
            }
            Ok(store.item_change(&id, &key)?)
        };
        change = call.hub_then_store(None, move |hub, _| Ok(hub.recall(&account)), apply).await?;
    }
    ok(describe_change(
        &change.ok_or_else(|| Failure::conflict("the account was deleted meanwhile"))?,
    ))
}
