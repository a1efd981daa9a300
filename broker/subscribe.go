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

// verdict is the answer to one filter of a SUBSCRIBE.
type verdict struct {
	refused       *ending
	wantsRetained bool
}

// subscribe puts a packet's filters in force, has mochi acknowledge them, and then sends what is
// retained. Any filter is safe to grant, since the rules are applied to each message.
func (c *conn) subscribe(packet *packets.Packet) error {
	if code := packet.SubscribeValidate(); code.Code != packets.CodeSuccess.Code {
		return code
	}
	verdicts := make([]verdict, len(packet.Filters))
	for i := range packet.Filters {
		asked := &packet.Filters[i]
		verdicts[i] = c.addFilter(asked)
		// At QoS 0 nothing is in flight towards a client, so none can stall on its acknowledgements.
		asked.Qos, asked.RetainHandling = 0, retainedNever
	}
	c.session.subscribing = verdicts
	err := c.broker.mochi.InjectPacket(c.session.client, *packet)
	c.session.subscribing = nil
	for i, v := range verdicts {
		if v.wantsRetained && c.turn.unaffordable < maxUnaffordable {
			c.sendRetained(packet.Filters[i].Filter)
		}
	}
	return err
}

func (c *conn) addFilter(asked *packets.Subscription) verdict {
	existed := c.subscriptionTo(asked.Filter) != nil
	if refused := c.checkFilter(asked, existed); refused != nil {
		c.broker.metrics.refusals.WithLabelValues(refused.cause).Inc()
		return verdict{refused: refused}
	}
	if !existed {
		c.broker.router.subscribe(&subscription{filter: asked.Filter, conn: c})
	}
	if c.isHost() && asked.Filter == wire.PresenceFilter {
		c.broker.router.listPresence(c, c.turn.writer)
	}
	return verdict{wantsRetained: asked.RetainHandling == retainedAlways || asked.RetainHandling == retainedIfNew && !existed}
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

// explainSuback replaces mochi's one reason for refusing a filter with ours.
func (c *conn) explainSuback(suback *packets.Packet) {
	for i, v := range c.session.subscribing {
		if v.refused == nil {
			continue
		}
		suback.ReasonCodes[i], suback.Properties.ReasonString = v.refused.code, v.refused.sentence
		if !c.out.mqtt5 {
			suback.ReasonCodes[i] = packets.ErrUnspecifiedError.Code
		}
	}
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
