package broker

import (
	"math/rand/v2"
	"time"

	"github.com/mochi-mqtt/server/v2/packets"
)

// Clients share a reader, and take turns of one read each. Turns start short and grow only while
// they are cheap, so that no flooder holds up the others.
const (
	minReadBytes    = 512
	playerReadBytes = 16 << 10
	hostReadBytes   = 256 << 10
	// cheapMochiPackets is the most that a cheap turn has: mochi takes ten times as long over a packet.
	cheapMochiPackets = 8
)

// A client that is past a rate is not read for a while. TCP then slows it down, at no cost to us.
const (
	restPerRefusal = 10 * time.Millisecond
	minRest        = 100 * time.Millisecond
	maxRest        = time.Second
	// maxUnaffordable is how far past its rates a client can go in one turn and still have mochi's time.
	maxUnaffordable = 128
)

// turn is the handling of one read.
type turn struct {
	writer *writer
	now    time.Duration
	bytes  int
	// overByteRate refuses every message of this read.
	overByteRate bool
	inMochi      bool
	mochiPackets int
	unaffordable int
}

func (c *conn) beginTurn(bytes int, now time.Duration, w *writer) {
	c.turn = turn{writer: w, now: now, bytes: bytes}
	c.turn.overByteRate = c.player != nil && !c.broker.spend(c.player, meterBytes, bytes, now)
	w.tally.receivedBytes += bytes
}

// afford charges the player for one packet, and reports whether it could pay.
func (c *conn) afford(m meter) bool {
	if c.player == nil || c.broker.spend(c.player, m, 1, c.turn.now) {
		return true
	}
	c.turn.unaffordable++
	return false
}

// mayUseMochi ends a connection that floods us with packets that must each be answered.
func (c *conn) mayUseMochi() bool {
	if c.turn.mochiPackets++; c.turn.unaffordable >= maxUnaffordable && c.turn.mochiPackets > maxUnaffordable {
		c.end(pastLimit(packets.ErrMessageRateTooHigh, "command-rate", c.broker.limits.CommandRate, "Slow down, and connect again."))
		return false
	}
	return true
}

// endTurn sizes the next read, and says how long to wait with it.
func (c *conn) endTurn() (rest time.Duration) {
	t := &c.turn
	t.writer = nil
	if !c.loggedIn {
		// No rate applies yet, and empty WebSocket frames would never add up to a packet.
		if c.unprovenBytes += t.bytes; c.unprovenBytes > maxUnprovenBytes {
			c.end(pastLimit(packets.ErrPacketTooLarge, "bytes-before-login", maxUnprovenBytes, doNotRetry))
		}
	}
	switch {
	case c.isHost():
		c.readBytes = hostReadBytes
	case t.overByteRate || t.unaffordable > 0:
		c.readBytes = minReadBytes
		rest = min(minRest+time.Duration(t.unaffordable)*restPerRefusal, maxRest)
		return rest/2 + rand.N(rest/2) // Flooders who began together must not return together.
	case t.mochiPackets > cheapMochiPackets || t.bytes < minReadBytes:
		c.readBytes = minReadBytes
	case t.bytes >= c.readBytes:
		c.readBytes = min(2*t.bytes, playerReadBytes)
	}
	return 0
}
