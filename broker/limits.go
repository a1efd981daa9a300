package broker

import (
	"fmt"
	"reflect"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hiroba/hiroba/schemas"
)

// Limits bounds what clients may cost. A refusal names the limit by its flag. Hosts are exempt.
//
// Each player is sure of its own rates. Past them it draws on spare rates that all players share,
// so one owner can drive hundreds of bodies while a hundred flooders get little more than one.
type Limits struct {
	MaxConnections        int           `name:"max-connections" default:"20000" help:"Most connections to one broker."`
	MaxPlayerConnections  int           `name:"max-player-connections" default:"32" help:"Most connections of one player."`
	MaxAddressConnections int           `name:"max-address-connections" default:"512" help:"Most connections from one address; loopback and trusted proxies are exempt."`
	HandshakeTimeout      time.Duration `name:"handshake-timeout" default:"10s" help:"How long a new connection has to log in."`
	MaxPacketBytes        int           `name:"max-packet-bytes" default:"262144" help:"Largest MQTT packet from a player."`
	MaxSubscriptions      int           `name:"max-subscriptions" default:"128" help:"Most topic filters of one connection."`
	MaxBacklogBytes       int           `name:"max-backlog-bytes" default:"1048576" help:"Most bytes that wait for a slow client before it is disconnected."`

	MessageRate      int `name:"message-rate" default:"500" help:"Inputs, transforms, voice frames and time pings a second that each player is sure of."`
	CommandRate      int `name:"command-rate" default:"250" help:"Commands, chat lines and other MQTT packets than plain QoS 0 messages a second that each player is sure of."`
	ByteRate         int `name:"byte-rate" default:"131072" help:"Bytes a second that each player is sure to be able to send."`
	SpareMessageRate int `name:"spare-message-rate" default:"40000" help:"Messages a second shared by players who are past --message-rate."`
	SpareCommandRate int `name:"spare-command-rate" default:"8000" help:"Commands a second shared by players who are past --command-rate."`
	SpareByteRate    int `name:"spare-byte-rate" default:"16777216" help:"Bytes a second shared by players who are past --byte-rate."`
}

// Limits that no honest client comes near, and so have no flag.
const (
	maxConnectBytes  = 16 << 10
	maxUnprovenBytes = 2 * maxConnectBytes
	maxFilterBytes   = 256
	maxFilterLevels  = 8
	// burstSeconds is how much of a rate can be saved up and spent at once.
	burstSeconds = 2
	// replyRate is how many refusals a second the broker explains to one player.
	replyRate = 50
)

// DefaultLimits returns the defaults that the flags state.
func DefaultLimits() Limits {
	var limits Limits
	if err := kong.ApplyDefaults(&limits); err != nil {
		panic(err) // The tags are constants.
	}
	return limits
}

func (l Limits) withDefaults() (Limits, error) {
	defaults := reflect.ValueOf(DefaultLimits())
	for field, value := range reflect.ValueOf(&l).Elem().Fields() {
		if value.Int() < 0 {
			return l, fmt.Errorf("--%s must be positive", field.Tag.Get("name"))
		}
		if value.IsZero() {
			value.Set(defaults.FieldByIndex(field.Index))
		}
	}
	return l, nil
}

// ratesOf returns the name of the limit on a meter, what each player has a second, and what all share.
func (l *Limits) ratesOf(m meter) (name string, own, spare int) {
	switch m {
	case meterMessages:
		return "message-rate", l.MessageRate, l.SpareMessageRate
	case meterCommands:
		return "command-rate", l.CommandRate, l.SpareCommandRate
	}
	return "byte-rate", l.ByteRate, l.SpareByteRate
}

// rateRefusals prepares the answer for each meter, so that refusing a flood builds no sentences.
func (l *Limits) rateRefusals() (refusals [meterCount]*schemas.Refusal) {
	for m := range meterCount {
		name, perSecond, _ := l.ratesOf(m)
		refusals[m] = schemas.Refuse(schemas.CodeRateLimited, "Past the limit %s (%d a second). Slow down, and retry.", name, perSecond).Past(name)
	}
	return refusals
}
