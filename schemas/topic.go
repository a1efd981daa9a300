package schemas

import "strings"

// Kind is the level of a topic that says what its messages are.
type Kind string

// The kinds of message in a world.
const (
	KindCommand   Kind = "cmd"
	KindInput     Kind = "input"
	KindTransform Kind = "transform"
	KindChat      Kind = "chat"
	KindVoice     Kind = "voice"
	KindReply     Kind = "reply"
	KindSnapshot  Kind = "snapshot"
	KindEvent     Kind = "event"
	KindInfo      Kind = "info"
)

// Inbound is a parsed topic from a player to a world: world/{w}/in/{p}/{kind}.
//
// Identity lives in the topic, so the role does too: the broker passes on the commands of an
// admin or a service as world/{w}/in/{p}/cmd/{role}, which nobody without that role may publish.
type Inbound struct {
	World  string
	Player string
	Kind   Kind
	Role   Role
}

// ParseInbound splits an inbound topic without allocating. It checks the shape, not the ids or the kind.
func ParseInbound(topic string) (in Inbound, ok bool) {
	rest, ok := strings.CutPrefix(topic, "world/")
	if !ok {
		return Inbound{}, false
	}
	in.World, rest, _ = strings.Cut(rest, "/")
	if rest, ok = strings.CutPrefix(rest, "in/"); !ok {
		return Inbound{}, false
	}
	in.Player, rest, _ = strings.Cut(rest, "/")
	kind, role, hasRole := strings.Cut(rest, "/")
	in.Kind, in.Role = Kind(kind), Role(role)
	if hasRole && (in.Kind != KindCommand || in.Role != RoleAdmin && in.Role != RoleService) {
		return Inbound{}, false
	}
	return in, in.World != "" && in.Player != "" && in.Kind != ""
}

// InTopic is where a player writes to a world.
func InTopic(world, player string, kind Kind) string {
	return "world/" + world + "/in/" + player + "/" + string(kind)
}

// OutTopic is where a world writes to one player.
func OutTopic(world, player string, kind Kind) string {
	return "world/" + world + "/out/" + player + "/" + string(kind)
}

// PublicTopic is where a world writes to everyone who reads the given encoding.
func PublicTopic(world string, encoding Encoding, kind Kind) string {
	if encoding == JSON {
		return "world/" + world + "/json/" + string(kind)
	}
	return "world/" + world + "/all/" + string(kind)
}

// PingTopic is where a player asks the time.
func PingTopic(player string) string { return "time/ping/" + player }

// PongTopic is where a player is told the time.
func PongTopic(player string) string { return "time/pong/" + player }
