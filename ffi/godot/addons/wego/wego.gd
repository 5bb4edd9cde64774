# One player's game on a wego gateway. Add it to the tree, connect its signals, and call `open`.
# It uses only what Godot 3 and 4 spell alike.
extends "signals.gd"

# The gateway has let him in, or back in. `logged_in` follows.
signal opened
# The gateway cannot be reached. It is tried again until `close`.
signal lost
# `state` is new.
signal changed
# A command was refused, or its connection was lost. The reply has `error` and `text`.
signal failed(reply)

const QUIET_SECONDS = 10.0
const PATIENCE_SECONDS = 6.0
const FIRST_RETRY_SECONDS = 0.4
const LONGEST_RETRY_SECONDS = 4.0
const GUEST_FILE = "user://wego.cfg"

# All that a screen shows. It is empty until `opened`.
var state = {}
# Where his guest account is kept. With "", each run is a new guest.
var guest_file = GUEST_FILE

var _url = ""
var _opening = {}
var _socket = null
var _has_opened = false
# Replies come in the order of their commands.
var _waiting = []
var _silence = 0.0
var _pause = 0.0
var _failures = 0
var _dice = RandomNumberGenerator.new()


class Request:
	# It comes whether or not the command was refused.
	signal done(reply)

	# What later connections open with, if it succeeds.
	var lasting = {}


# `url` is such as "wss://play.example.com/v1/play". `options` can have `name` and `ticket`.
func open(url, options = {}):
	close()
	_dice.randomize()
	_url = url
	_opening = options.duplicate()
	var file = ConfigFile.new()
	if guest_file != "" and file.load(guest_file) == OK:
		_opening["secret"] = file.get_value("guests", url.md5_text(), "")


# His seat is kept for a while, as after a crash.
func close():
	_url = ""
	_hang_up()


# Returns a request, whose signal `done` has the reply.
func send(command, keys = {}):
	var request = Request.new()
	if not command in COMMANDS:
		call_deferred("_settle", request, _failure("malformed", "there is no command " + command))
	elif not _has_opened:
		call_deferred("_settle", request, _failure("offline", "the gateway is not connected"))
	else:
		var message = keys.duplicate()
		message["command"] = command
		if _waiting.size() == 0:
			_silence = 0.0
		_waiting.append(request)
		_socket.send(message)
		if command == "reconnect":
			request.lasting = keys.duplicate()
	if command == "set_ticket":
		_opening["ticket"] = keys.get("ticket", "")
	return request


func _process(delta):
	if _socket == null:
		_pause -= delta
		if _url != "" and _pause <= 0.0:
			_dial()
		return
	# A game that was paused has not been waiting.
	_silence += min(delta, 1.0)
	var socket = _socket
	for message in socket.receive():
		if socket == _socket:
			_hear(message)
	if socket == _socket:
		_watch()


func _exit_tree():
	close()


func _dial():
	var version = Engine.get_version_info()["major"]
	var folder = get_script().resource_path.get_base_dir()
	_socket = load("%s/godot_%d.gd" % [folder, version]).new()
	_socket.dial(_url)
	_silence = 0.0


func _watch():
	var is_owed = _waiting.size() > 0 or not _has_opened
	if _socket.is_closed() or is_owed and _silence > PATIENCE_SECONDS:
		var longest = min(FIRST_RETRY_SECONDS * pow(2, _failures), LONGEST_RETRY_SECONDS)
		_failures += 1
		_pause = _dice.randf_range(longest / 2, longest)
		# Coming back by itself would take the game from where he plays now.
		if state.get("connection", {}).get("reason", "") == "replaced":
			_url = ""
		_hang_up()
		emit_signal("lost")
	elif _socket.is_open() and not _has_opened:
		_has_opened = true
		state = {}
		send("open", _opening)
	elif not is_owed and _silence > QUIET_SECONDS:
		send("state")


func _hang_up():
	if _socket != null:
		_socket.hang_up()
	var unanswered = _waiting
	_socket = null
	_has_opened = false
	_waiting = []
	for request in unanswered:
		_settle(request, _failure("offline", "the connection was lost"))


func _hear(message):
	var is_first = state.size() == 0
	_silence = 0.0
	for change in message.get("changes", []):
		_apply(change["path"], change["value"])
	if message.erase("changes"):
		emit_signal("changed")
	if not message.has("ok"):
		# An event of a later version has no signal.
		if SIGNALS.has(message["event"]):
			emit_signal(SIGNALS[message["event"]], message)
	elif _waiting.size() > 0:
		var request = _waiting.pop_front()
		if is_first and message["ok"]:
			_note_opened(message["secret"])
		elif is_first:
			close()
		_settle(request, message)


func _apply(path, value):
	if path == "":
		state = value
		return
	var holder = state
	var steps = path.split("/")
	for index in range(1, steps.size()):
		var key = steps[index].replace("~1", "/").replace("~0", "~")
		if typeof(holder) == TYPE_ARRAY:
			key = int(key)
		if index == steps.size() - 1:
			holder[key] = value
		else:
			holder = holder[key]


func _note_opened(secret):
	_failures = 0
	if guest_file != "" and _opening.get("secret", "") != secret:
		var file = ConfigFile.new()
		file.load(guest_file)
		# Each gateway has its own, so that none can play as him at another.
		file.set_value("guests", _url.md5_text(), secret)
		file.save(guest_file)
	_opening["secret"] = secret
	emit_signal("opened")


func _settle(request, reply):
	if not reply["ok"]:
		emit_signal("failed", reply)
	elif request.lasting.has("name"):
		_opening["name"] = request.lasting["name"]
	request.emit_signal("done", reply)


func _failure(code, text):
	return {"ok": false, "error": code, "text": text}
