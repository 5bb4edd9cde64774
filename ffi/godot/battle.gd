# Plays one battle against the computer.
# Godot 3: godot --path ffi/godot -s battle.gd --url=ws://127.0.0.1:8080/v1/play
extends SceneTree

var wego = preload("res://addons/wego/wego.gd").new()
var has_asked = false


func _initialize():
	root.add_child(wego)
	for event in ["idle", "phase", "round_played", "ended", "failed"]:
		# In Godot 4: wego.connect(event, Callable(self, "_on_" + event))
		wego.connect(event, self, "_on_" + event)
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--url="):
			wego.open(argument.trim_prefix("--url="), {"name": "Godot"})


func _on_idle(_event):
	if not has_asked:
		wego.send("play_computer", {"mode": "duel"})
	has_asked = true


# Takes the computer's advice, but has a watcher with an enemy in sight shoot instead.
func _on_phase(event):
	if event["phase"] == "planning":
		wego.send("suggest").connect("done", self, "_on_suggested")


func _on_suggested(reply):
	if not reply["ok"]:
		return
	var enemy = ""
	for soldier in wego.state["battle"]["soldiers"]:
		if soldier["side"] == "enemy" and soldier["presence"] == "in_sight":
			enemy = soldier["id"]
	var queues = []
	for queue in wego.state["battle"]["plan"]:
		var orders = []
		for action in queue["actions"]:
			var is_wasted = enemy != "" and action["order"]["order"] == "watch"
			var shot = {"order": "shoot", "target": enemy, "mode": "snap"}
			orders.append(shot if is_wasted else action["order"])
		queues.append({"soldier": queue["soldier"], "orders": orders})
	wego.send("set_plan", {"queues": queues, "ready": true})


func _on_round_played(event):
	print("round %d: %d events" % [event["round"], event["film"]["events"].size()])


func _on_ended(event):
	print("the battle is over for %s: %s" % [wego.state["account"], event["summary"]])
	quit()


func _on_failed(reply):
	print("refused: " + reply["text"])
