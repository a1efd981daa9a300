package broker

import (
	"slices"
	"strings"
	"time"

	"github.com/hiroba/hiroba/schemas"
)

// route is a topic that a player may publish to, or for a refusal as much as is known of one.
type route struct {
	topic string
	// forward is topic, with the role of an admin or a service added to a command.
	forward string
	world   string
	kind    schemas.Kind
	// onlyHost is the one subscription that matched when the router's hostChanges was this, if just one did.
	onlyHost    *subscription
	hostChanges int64
	// heard is set once a host has taken a message, and unheardSince when none has since.
	heard        bool
	unheardSince time.Duration
}

// handoverTime is how long a world may be between two hosts. Its players are joined all the while.
const handoverTime = 5 * time.Second

// mayBeMoving reports whether a message that no host took may just have met a handover.
func (r *route) mayBeMoving(now time.Duration) bool {
	if r.unheardSince == 0 {
		r.unheardSince = now
	}
	return r.heard && now-r.unheardSince < handoverTime
}

func (r *route) meter() meter {
	if r.kind == schemas.KindCommand || r.kind == schemas.KindChat {
		return meterCommands
	}
	return meterMessages
}

// routeCache holds a connection's routes, latest first, so that a stream of inputs is neither
// checked nor copied again.
type routeCache []route

const cachedRoutes = 6 // One for each kind, and pings.

func (cache routeCache) find(topic string) *route {
	for i := range cache {
		if cache[i].topic == topic {
			if i > 0 {
				cache[0], cache[i] = cache[i], cache[0]
			}
			return &cache[0]
		}
	}
	return nil
}

func (cache routeCache) latest() *route {
	if len(cache) == 0 {
		return nil
	}
	return &cache[0]
}

func (cache *routeCache) add(r *route) (cached *route) {
	*cache = slices.Insert((*cache)[:min(len(*cache), cachedRoutes-1)], 0, *r)
	return &(*cache)[0]
}

// routeFor is the rule for where a player may publish.
func (c *conn) routeFor(topic string) (*route, *schemas.Refusal) {
	if r := c.routes.find(topic); r != nil {
		return r, nil
	}
	topic = strings.Clone(topic)
	r := &route{topic: topic, forward: topic}
	if topic == schemas.PingTopic(c.identity.Player) {
		return c.routes.add(r), nil
	}
	r.world = worldOf(topic)
	in, ok := schemas.ParseInbound(topic)
	if !ok || r.world == "" || in.Player != c.identity.Player || in.Role != "" && in.Role != c.identity.Role {
		return r, errForeignTopic
	}
	switch r.kind = in.Kind; in.Kind {
	case schemas.KindCommand:
		if in.Role != c.identity.Role {
			r.forward += "/" + string(c.identity.Role)
		}
	case schemas.KindInput, schemas.KindTransform, schemas.KindChat, schemas.KindVoice:
	default:
		r.kind = ""
		return r, errUnknownKind
	}
	return c.routes.add(r), nil
}

// worldOf returns the world that a topic names, if it can be one.
func worldOf(topic string) string {
	rest, ok := strings.CutPrefix(topic, "world/")
	world, _, _ := strings.Cut(rest, "/")
	base, instance, isCopy := strings.Cut(world, ".")
	if !ok || schemas.CheckID(base) != nil || isCopy && schemas.CheckID(instance) != nil {
		return ""
	}
	return world
}
