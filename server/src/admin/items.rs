//! The routes that grant and bind items. A change is stored as a parcel, and delivered while its
//! character is in no location.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use wego_protocol::limits::is_plain_text;
use wego_protocol::net::Entropy;
use wego_protocol::{ItemId, Slot};

use super::call::{Answer, Call, Failure, account_id, ok, retry_key};
use crate::store::{Delivery, Parcel, Store, StoredItem};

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

pub(super) fn describe_parcel(parcel: &Parcel) -> Value {
    json!({ "item": parcel.item.to_string(), "bound": parcel.bound, "reference": parcel.reference, "state": parcel.state })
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
    let coming = store.pending_parcels(account)?.into_iter().filter_map(|parcel| parcel.new);
    Ok(held.chain(coming).map(|item| item.id).collect())
}

impl Call {
    pub(super) async fn grant(&self, id: &str, key: &str) -> Answer {
        let (id, key) = (account_id(id)?, format!("grant/{}", retry_key(key)?));
        let Grant { kind, bound, reference } = self.json()?;
        check_reference(reference.as_deref())?;
        let world = self.hub(|hub, _| hub.config().world.clone()).await?;
        let rules =
            world.ok_or_else(|| Failure::conflict("this server has no world"))?.rules.clone();
        let kind = rules.kind(&kind).ok_or_else(|| {
            Failure::invalid(format_args!("kind: there is no item called {kind:?}"))
        })?;
        let item = rules.new_item(ItemId(Entropy::system().word() >> 1), kind);
        let new = Some(StoredItem::new(&rules, Slot::Inventory, &item));
        let parcel = Parcel { item: item.id, new, bound, reference, state: Delivery::Pending };
        let (account, name) = (id.clone(), key.clone());
        self.store(move |store| {
            let wish = |parcel: &Parcel| {
                (
                    parcel.new.as_ref().map(|item| item.kind.clone()),
                    parcel.bound,
                    parcel.reference.clone(),
                )
            };
            match store.parcel(&account, &name)? {
                Some(earlier) if wish(&earlier) == wish(&parcel) => Ok(()),
                Some(_) => Err(Failure::conflict("this key has been used for another grant")),
                None if items_of(store, &account)?.len() >= MAX_ITEMS => {
                    Err(Failure::conflict(format_args!("he has {MAX_ITEMS} items already")))
                }
                None => Ok(store.post(&account, &name, &parcel)?),
            }
        })
        .await?;
        self.deliver(id, key).await
    }

    pub(super) async fn bind(&self, id: &str, item: &str) -> Answer {
        let item =
            ItemId(item.parse().map_err(|_| Failure::invalid("an item's id is a decimal number"))?);
        let (id, key, Binding { bound, reference }) =
            (account_id(id)?, format!("bind/{item}"), self.json()?);
        check_reference(reference.as_deref())?;
        let (account, name) = (id.clone(), key.clone());
        self.store(move |store| match store.parcel(&account, &name)? {
            _ if !items_of(store, &account)?.contains(&item) => {
                Err(Failure::missing("he has no such item"))
            }
            // A retry must not call him out of his location again.
            Some(earlier)
                if earlier.state != Delivery::Missed
                    && (earlier.bound, &earlier.reference) == (bound, &reference) =>
            {
                Ok(())
            }
            _ => Ok(store.post(
                &account,
                &name,
                &Parcel { item, new: None, bound, reference, state: Delivery::Pending },
            )?),
        })
        .await?;
        self.deliver(id, key).await
    }

    /// Replies with how the parcel under `key` stands.
    async fn deliver(&self, id: Arc<str>, key: String) -> Answer {
        let (account, name) = (id.clone(), key.clone());
        let mut parcel = self.store(move |store| Ok(store.parcel(&account, &name)?)).await?;
        if parcel.as_ref().is_some_and(|parcel| parcel.state == Delivery::Pending) {
            let account = id.clone();
            let collect = move |store: &mut dyn Store, in_world: bool| {
                if !in_world {
                    store.collect(&id)?;
                }
                Ok(store.parcel(&id, &key)?)
            };
            parcel =
                self.hub_then_store(None, move |hub, _| Ok(hub.recall(&account)), collect).await?;
        }
        ok(describe_parcel(
            &parcel.ok_or_else(|| Failure::conflict("the account was deleted meanwhile"))?,
        ))
    }
}
