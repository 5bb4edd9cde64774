# All that the add-on needs of Godot 4 which Godot 3 has under other names.
extends RefCounted

const BUFFER_BYTES = 4 << 20

var _peer = WebSocketPeer.new()


func dial(url):
	_peer.inbound_buffer_size = BUFFER_BYTES
	_peer.outbound_buffer_size = BUFFER_BYTES
	_peer.connect_to_url(url)


func hang_up():
	_peer.close()


func is_open():
	return _peer.get_ready_state() == WebSocketPeer.STATE_OPEN


func is_closed():
	return _peer.get_ready_state() == WebSocketPeer.STATE_CLOSED


func send(message):
	_peer.send_text(JSON.stringify(message))


# The messages that have come.
func receive():
	var messages = []
	_peer.poll()
	while _peer.get_available_packet_count() > 0:
		messages.append(JSON.parse_string(_peer.get_packet().get_string_from_utf8()))
	return messages
