package wire

import (
	"strings"

	"github.com/hiroba/hiroba/schemas"
)

// Our broker tells hosts who is connected. To a host that subscribes to PresenceFilter it sends,
// before the SUBACK, one message for each player who is online and then its own random id on
// PresenceListed. A player's payload is PresenceOnline and the display name, or empty once offline.
const (
	PresenceListed = "$presence"
	PresencePrefix = PresenceListed + "/"
	PresenceFilter = PresencePrefix + "#"
	PresenceOnline = "online:"
)

// ExceptProperty is the user property by which a host names a player who must not get a message.
const ExceptProperty = "except"

// Audience says which players a topic is for. Hosts may read any topic.
type Audience struct {
	// Player is the only player who may read the topic, if there is one.
	Player string
	// Public means everyone who may enter World.
	Public bool
	// World and Kind are empty outside a world.
	World string
	Kind  schemas.Kind
}

// AudienceOf reads a topic. The zero Audience is no player at all.
func AudienceOf(topic string) Audience {
	rest, ok := strings.CutPrefix(topic, "world/")
	if !ok {
		if player, ok := strings.CutPrefix(topic, "time/pong/"); ok {
			return Audience{Player: player}
		}
		return Audience{}
	}
	world, rest, _ := strings.Cut(rest, "/")
	switch direction, rest, _ := strings.Cut(rest, "/"); direction {
	case "out":
		player, kind, _ := strings.Cut(rest, "/")
		return Audience{Player: player, World: world, Kind: schemas.Kind(kind)}
	case "all", "json":
		return Audience{Public: true, World: world, Kind: schemas.Kind(rest)}
	}
	return Audience{}
}
