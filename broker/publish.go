package broker

import (
	"cmp"
	"encoding/binary"

	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/schemas"
)

// maxEchoedBytes is the largest refused request that is parsed for its id.
const maxEchoedBytes = 8 << 10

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
	switch heard := c.turn.writer.forward(r, publish.Payload); {
	case heard:
		r.heard, r.unheardSince = true, 0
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
	if r.world == "" || !c.player.replies.take(1, replyRate, c.turn.now) {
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
