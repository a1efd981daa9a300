package broker

import (
	"slices"
	"strings"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/internal/bus/filter"
	"github.com/hiroba/hiroba/internal/bus/wire"
)

// The values of MQTT 5's Retain Handling.
const (
	retainedAlways = iota
	retainedIfNew
	retainedNever
)

// retainedPerMessage is how many retained messages looked through cost as much as a message sent.
const retainedPerMessage = 4

// subscribe puts a packet's filters in force, acknowledges them, and then sends what is retained.
// Any filter is safe to grant, since the rules are applied to each message.
//
// Mochi is not told: it would keep 3 KB for each filter, in a tree that nothing reads.
func (c *conn) subscribe(packet *packets.Packet) error {
	if code := packet.SubscribeValidate(); code.Code != packets.CodeSuccess.Code {
		return code
	}
	// The codes start as grants of QoS 0. With nothing in flight, no client can stall on its acknowledgements.
	ack := acknowledgement(packets.Suback, packet)
	var wantRetained []string
	for i, asked := range packet.Filters {
		existed := c.subscriptionTo(asked.Filter) != nil
		if refused := c.checkFilter(&asked, existed); refused != nil {
			c.broker.metrics.refusals.WithLabelValues(refused.cause).Inc()
			if ack.ReasonCodes[i], ack.Properties.ReasonString = refused.code, refused.sentence; !c.out.mqtt5 {
				ack.ReasonCodes[i] = packets.ErrUnspecifiedError.Code
			}
			continue
		}
		if !existed {
			c.broker.router.subscribe(&subscription{filter: asked.Filter, conn: c})
		}
		if c.isHost() && asked.Filter == wire.PresenceFilter {
			c.broker.router.listPresence(c, c.turn.writer)
		}
		if asked.RetainHandling == retainedAlways || asked.RetainHandling == retainedIfNew && !existed {
			wantRetained = append(wantRetained, asked.Filter)
		}
	}
	err := c.session.client.WritePacket(ack)
	for _, topicFilter := range wantRetained {
		if c.turn.unaffordable < maxUnaffordable {
			c.sendRetained(topicFilter)
		}
	}
	return err
}

func (c *conn) unsubscribe(packet *packets.Packet) error {
	if code := packet.UnsubscribeValidate(); code.Code != packets.CodeSuccess.Code {
		return code
	}
	ack := acknowledgement(packets.Unsuback, packet)
	for i, gone := range packet.Filters {
		c.afford(meterCommands) // MQTT has no way to refuse this, so past the rate it only earns a rest.
		if s := c.subscriptionTo(gone.Filter); s != nil {
			c.broker.router.unsubscribe(s)
		} else {
			ack.ReasonCodes[i] = packets.CodeNoSubscriptionExisted.Code
		}
	}
	return c.session.client.WritePacket(ack)
}

func acknowledgement(kind byte, of *packets.Packet) packets.Packet {
	return packets.Packet{FixedHeader: packets.FixedHeader{Type: kind}, PacketID: of.PacketID, ReasonCodes: make([]byte, len(of.Filters))}
}

func (c *conn) checkFilter(asked *packets.Subscription, existed bool) *ending {
	limits := &c.broker.limits
	unsupported := func(code packets.Code, sentence string) *ending {
		return &ending{cause: "filter", code: code.Code, sentence: sentence}
	}
	switch {
	case !c.afford(meterCommands):
		return pastLimit(packets.ErrQuotaExceeded, "command-rate", limits.CommandRate, retryLater)
	case len(asked.Filter) > maxFilterBytes:
		return pastLimit(packets.ErrTopicFilterInvalid, "filter-bytes", maxFilterBytes, doNotRetry)
	case strings.Count(asked.Filter, "/") >= maxFilterLevels:
		return pastLimit(packets.ErrTopicFilterInvalid, "filter-levels", maxFilterLevels, doNotRetry)
	case mochi.IsSharedFilter(asked.Filter):
		return unsupported(packets.ErrSharedSubscriptionsNotSupported, "Shared subscriptions are not supported.")
	case asked.Identifier != 0:
		return unsupported(packets.ErrSubscriptionIdentifiersNotSupported, "Subscription identifiers are not supported.")
	case !existed && !c.isHost() && len(c.filters) >= limits.MaxSubscriptions:
		return pastLimit(packets.ErrQuotaExceeded, "max-subscriptions", limits.MaxSubscriptions, "Unsubscribe from one, and retry.")
	}
	if err := filter.Check(asked.Filter); err != nil {
		return unsupported(packets.ErrTopicFilterInvalid, err.Error())
	}
	return nil
}

func (c *conn) subscriptionTo(topicFilter string) *subscription {
	if i := slices.IndexFunc(c.filters, func(s *subscription) bool { return s.filter == topicFilter }); i >= 0 {
		return c.filters[i]
	}
	return nil
}

// sendRetained is work out of all proportion to the few bytes that ask for it, so it is charged
// for, and stops short of filling the outbox.
func (c *conn) sendRetained(topicFilter string) {
	router, seen := c.broker.router, 0
	router.eachRetained(topicFilter, func(publish *wire.Publish) bool {
		if audience := wire.AudienceOf(publish.Topic); router.mayRead(c, &audience) {
			c.deliver(publish, &audience, c.turn.writer)
		}
		if seen++; seen%retainedPerMessage == 0 {
			c.afford(meterMessages)
		}
		return !c.out.halfFull()
	})
}
