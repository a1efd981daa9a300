package broker

import (
	"cmp"
	"encoding/binary"
	"strings"
	"time"

	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/schemas"
)

// maxEchoedBytes is the largest refused request that is parsed for its id.
const maxEchoedBytes = 8 << 10

// route is a topic that a player may publish to, or for a refusal as much as is known of one.
type route struct {
	topic string
	// forward is topic, with the role of an admin or a service added to a command.
	forward string
	world   string
	kind    schemas.Kind
	// heard is set once a host has taken a message, and unheardSince when none has since.
	heard        bool
	unheardSince time.Time
}

// handoverTime is how long a world may be between two hosts. Its players are joined all the while.
const handoverTime = 5 * time.Second

// mayBeMoving reports whether a message that no host took may just have met a handover.
func (r *route) mayBeMoving(now time.Time) bool {
	if r.unheardSince.IsZero() {
		r.unheardSince = now
	}
	return r.heard && now.Sub(r.unheardSince) < handoverTime
}

func (r *route) meter() meter {
	if r.kind == schemas.KindCommand || r.kind == schemas.KindChat {
		return meterCommands
	}
	return meterMessages
}

// routeCache holds a connection's latest routes, so that a stream of inputs is neither checked
// nor copied again.
type routeCache struct {
	routes [6]route // One for each kind, and pings.
	oldest int
}

func (cache *routeCache) find(topic string) *route {
	for i := range cache.routes {
		if r := &cache.routes[i]; r.topic == topic && topic != "" {
			return r
		}
	}
	return nil
}

func (cache *routeCache) add(r *route) (cached *route) {
	cached = &cache.routes[cache.oldest]
	*cached, cache.oldest = *r, (cache.oldest+1)%len(cache.routes)
	return cached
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

var (
	errForeignTopic = schemas.Refuse(schemas.CodeForbidden, "A player publishes only to world/{world}/in/{its own id}/{kind} and time/ping/{its own id}.")
	errUnknownKind  = schemas.Refuse(schemas.CodeBadRequest, "The topic must end in cmd, input, transform, chat or voice.")
	errKeptOut      = schemas.Refuse(schemas.CodeForbidden, "This world is private, or not among the worlds of your token.")
	errNoHost       = schemas.Refuse(schemas.CodeUnavailable, "No world service is connected. Try again shortly.")
	errNotLoaded    = schemas.Refuse(schemas.CodeNotJoined, "Join the world first.")
)

// publish takes a message from the client, whether it came as a QoS 0 packet, through mochi or as
// a will. It returns what the acknowledgement, if there is one, should say.
func (c *conn) publish(publish wire.Publish, except []string) packets.Code {
	if c.isHost() {
		c.turn.writer.route(publish, except, true)
		return packets.CodeSuccess
	}
	r, refusal := c.routeFor(publish.Topic)
	m := r.meter()
	if c.turn.inMochi {
		m = meterCommands // It costs as much as one.
	}
	switch {
	case !c.afford(m):
		return c.refuseRate(r, publish.Payload, m)
	case c.turn.overByteRate:
		return c.refuseRate(r, publish.Payload, meterBytes)
	case refusal == nil && r.world != "" && !c.broker.router.mayEnter(c, r.world):
		refusal = errKeptOut
	}
	if refusal != nil {
		c.refuse(r, publish.Payload, refusal)
		return packets.Code{Code: packets.ErrNotAuthorized.Code, Reason: refusal.Message}
	}
	// The retain flag is left behind: a player keeps nothing on the broker.
	switch heard := c.turn.writer.route(wire.Publish{Topic: r.forward, Payload: publish.Payload}, nil, false); {
	case heard:
		r.heard, r.unheardSince = true, time.Time{}
	case r.kind == schemas.KindCommand:
		c.refuse(r, publish.Payload, errNoHost)
	case !r.mayBeMoving(c.turn.now):
		c.refuse(r, publish.Payload, errNotLoaded)
	case r.kind == schemas.KindChat:
		c.refuse(r, publish.Payload, errNoHost) // No later message makes up for a line of chat.
	}
	return packets.CodeSuccess
}

func (c *conn) refuseRate(r *route, request []byte, m meter) packets.Code {
	refusal := c.broker.rateRefusals[m]
	c.refuse(r, request, refusal)
	return packets.Code{Code: packets.ErrQuotaExceeded.Code, Reason: refusal.Message}
}

// refuse answers on the player's reply topic, as a world would.
func (c *conn) refuse(r *route, request []byte, refusal *schemas.Refusal) {
	c.broker.metrics.refusals.WithLabelValues(cmp.Or(refusal.Limit, string(refusal.Code))).Inc()
	if r.world == "" || !c.player.replies.AllowN(c.turn.now, 1) {
		return
	}
	reply := schemas.Reply{Refusal: refusal}
	if r.kind != schemas.KindCommand {
		reply.About = r.kind
	}
	if r.meter() == meterCommands && len(request) <= maxEchoedBytes {
		reply.ID = schemas.RequestID(request)
	}
	c.turn.writer.Publish(bus.Message{
		Topic:   schemas.OutTopic(r.world, c.identity.Player, schemas.KindReply),
		Payload: schemas.EncodingOf(request).Marshal(reply),
	})
}

// refuseOversize ends the connection over a packet of which head has come. A DISCONNECT tells an
// MQTT 3.1.1 client nothing, so a reply goes first.
func (c *conn) refuseOversize(head []byte) {
	why := pastLimit(packets.ErrPacketTooLarge, "max-packet-bytes", c.maxPacketBytes(), doNotRetry)
	if topic, rest, ok := wire.CutTopic(head); ok && c.player != nil {
		r, _ := c.routeFor(topic)
		c.refuse(r, payloadOf(head[0], rest, c.out.mqtt5), schemas.Refuse(schemas.CodeLimit, "%s", why.sentence).Past(why.cause))
	}
	c.end(why)
}

// payloadOf skips the packet id and the properties that may follow the topic of a PUBLISH.
func payloadOf(header byte, rest []byte, mqtt5 bool) []byte {
	if qos := header >> 1 & 3; qos > 0 {
		rest = rest[min(2, len(rest)):]
	}
	if length, n := binary.Uvarint(rest); mqtt5 && n > 0 {
		rest = rest[n:][min(length, uint64(len(rest)-n)):]
	}
	return rest
}

// publishWill sends the will of a client that left without a DISCONNECT, under the usual rules.
func (c *conn) publishWill() {
	will, why := c.session.client.Properties.Will, c.ending.Load()
	if will.Flag != 0 && (why == nil || !why.cancelsWill) {
		_ = c.publish(wire.Publish{Topic: will.TopicName, Payload: will.Payload, Retain: will.Retain}, nil)
	}
}
