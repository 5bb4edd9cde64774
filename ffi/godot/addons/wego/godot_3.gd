# All that the add-on needs of Godot 3 which Godot 4 has under other names.
extends Reference

const BUFFER_KB = 4096
const BUFFER_MESSAGES = 1024

var _client = WebSocketClient.new()
var _messages = []


func dial(url):
	_client.set_buffers(BUFFER_KB, BUFFER_MESSAGES, BUFFER_KB, BUFFER_MESSAGES)
	_client.connect("data_received", self, "_on_data_received")
	_client.connect_to_url(url)


func hang_up():
	_client.disconnect_from_host()


func is_open():
	return _client.get_connection_status() == WebSocketClient.CONNECTION_CONNECTED


func is_closed():
	return _client.get_connection_status() == WebSocketClient.CONNECTION_DISCONNECTED


func send(message):
	_client.get_peer(1).set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
	_client.get_peer(1).put_packet(to_json(message).to_utf8())


# The messages that have come.
func receive():
	_messages = []
	if not is_closed():
		_client.poll()
	return _messages


# What is not read at once is lost if the connection then closes.
func _on_data_received():
	_messages.append(parse_json(_client.get_peer(1).get_packet().get_string_from_utf8()))
