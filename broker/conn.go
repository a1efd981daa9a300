package broker

import (
	"errors"
	"log/slog"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/schemas"
)

// turnAwayTimeout is the handshake time of a connection that is past a limit.
const turnAwayTimeout = time.Second

// conn is one client. It has one reader at a time: first the goroutine that serve runs on, and
// after the login the poller, if that can take it.
//
// What every tick touches is held by value: with thousands of clients, each pointer is a cache miss.
type conn struct {
	broker *Broker
	recipient
	deadline deadline

	// These belong to the reader.
	spoke    bool
	loggedIn bool
	done     bool
	turn     turn
	// readBytes is the size of the next read.
	readBytes int
	secure    *secureSocket // nil without TLS
	frames    frameReader
	packets   wire.Splitter
	routes    routeCache
	session   session
	// unprovenBytes counts what came before the login.
	unprovenBytes int

	// These matter only as the connection begins and ends.
	peer      auth.Peer
	overLimit *ending
	clientID  string
}

// recipient is what a message reads on its way to a client.
type recipient struct {
	raw rawSocket
	out outbox

	// Set by the login, before the router knows of the connection.
	identity auth.Identity
	player   *player // nil for a host

	// These are changed by the reader, under the router's lock.
	feedWorld string
	filters   []*subscription

	ending atomic.Pointer[ending]
}

// serve runs a connection from its first byte. If framed it speaks WebSocket, of which early
// holds what came along with the HTTP request.
func (b *Broker) serve(stream net.Conn, peer auth.Peer, framed bool, early []byte) {
	c := &conn{broker: b, peer: peer}
	c.out.framed, c.out.maxBytes = framed, b.limits.MaxBacklogBytes
	c.secure, stream = splitTLS(stream)
	if c.out.socket = b.poller.newSocket(c, stream); c.secure != nil {
		c.secure.socket, c.out.socket = c.out.socket, c.secure
	}
	if !b.door.enter(c) {
		c.out.close()
		return
	}
	b.metrics.connections.Inc()
	if c.overLimit != nil {
		c.deadline.awaitLogin(c, min(turnAwayTimeout, b.limits.HandshakeTimeout))
	} else {
		c.deadline.awaitLogin(c, b.limits.HandshakeTimeout)
	}
	if c.secure != nil {
		c.done, early = c.secure.start(&c.out, early) != nil, nil
	}
	c.read(stream, early)
}

// read is the portable reader.
func (c *conn) read(stream net.Conn, data []byte) {
	w := c.broker.newWriter()
	var buf []byte
	for failed := false; ; {
		rest := c.receive(data, clock(), w)
		w.Flush()
		if failed || c.finished() {
			break
		}
		time.Sleep(rest)
		if c.loggedIn && c.out.socket.handOver() {
			return
		}
		buf = slices.Grow(buf[:0], c.readBytes)[:c.readBytes]
		n, err := stream.Read(buf)
		data, failed = buf[:n], err != nil
	}
	c.release(w)
	w.Flush()
}

func (c *conn) isHost() bool { return c.identity.Role == schemas.RoleHost }

func (c *conn) finished() bool { return c.done || c.ending.Load() != nil }

func (c *conn) maxPacketBytes() int {
	switch {
	case !c.loggedIn:
		return maxConnectBytes
	case c.isHost():
		return wire.MaxPacketBytes
	}
	return c.broker.limits.MaxPacketBytes
}

// receive handles what one read returned, and says for how long not to read again. It may
// overwrite data. The caller flushes w.
func (c *conn) receive(data []byte, now time.Duration, w *writer) (rest time.Duration) {
	c.beginTurn(len(data), now, w)
	var recordErr, frameErr error
	if c.secure != nil {
		w.plain, recordErr = c.secure.appendPlain(w.plain[:0], data)
		data = w.plain
	}
	if c.out.framed {
		data, frameErr = c.frames.unwrap(data, c)
	}
	c.handlePackets(data)
	if recordErr != nil || errors.Is(frameErr, errCloseFrame) {
		c.done = true
	} else if frameErr != nil {
		c.end(protocolError(frameErr))
	}
	return c.endTurn()
}

func (c *conn) handlePackets(data []byte) {
	if !c.spoke && len(data) > 0 {
		// HTTP or TLS on the wrong port would otherwise be left to wait for the rest of a "packet".
		if c.spoke = true; data[0] != packets.Connect<<4 {
			c.end(protocolError(packets.ErrProtocolViolationRequireFirstConnect))
		}
	}
	c.packets.Push(data)
	for !c.finished() {
		packet, err := c.packets.Next(c.maxPacketBytes())
		switch {
		case errors.Is(err, wire.ErrTooLarge):
			c.refuseOversize(packet)
		case err != nil:
			c.end(protocolError(err))
		case packet == nil:
			return
		default:
			c.handlePacket(packet)
		}
	}
}

func (c *conn) handlePacket(packet []byte) {
	c.turn.writer.tally.received++
	c.deadline.heard(c.turn.now)
	if publish, ok := wire.ParsePublish(packet, c.out.mqtt5); ok && c.loggedIn {
		_ = c.publish(publish, nil) // QoS 0 has no acknowledgement.
	} else if c.mayUseMochi() {
		c.turn.inMochi = true
		c.handleWithMochi(packet)
		c.turn.inMochi = false
	}
}

// pinged answers a WebSocket ping.
func (c *conn) pinged(payload []byte) {
	if !c.loggedIn || c.afford(meterMessages) {
		c.out.queuePong(payload, c.turn.writer)
		c.checkBacklog()
	}
}

// deliver queues a message for the client. Any goroutine may call it.
func (c *conn) deliver(publish *wire.Publish, audience *wire.Audience, w *writer) {
	c.out.queuePublish(publish, audience, w)
	c.checkBacklog()
}

func (c *conn) checkBacklog() {
	if c.out.overflowed.Load() && c.ending.Load() == nil {
		c.end(pastLimit(packets.ErrQuotaExceeded, "max-backlog-bytes", c.broker.limits.MaxBacklogBytes, "Read faster, and connect again."))
	}
}

var quietResync = []byte(`{"op":"resync","quiet":true}`)

// writable is called when a socket that was full has room. Once the client has caught up, the
// worlds whose snapshots it missed are asked for a keyframe.
func (c *conn) writable(w *writer) {
	for _, world := range c.out.resume() {
		w.Publish(bus.Message{Topic: schemas.InTopic(world, c.identity.Player, schemas.KindCommand), Payload: quietResync})
	}
}

// end tells the client why and hangs up, upon which the reader releases the connection. Any
// goroutine may call it, and the first reason stands.
func (c *conn) end(why *ending) {
	if !c.ending.CompareAndSwap(nil, why) {
		return
	}
	c.broker.metrics.endings.WithLabelValues(why.cause).Inc()
	if why != endShutdown {
		c.broker.logSparingly(slog.LevelInfo, "ended a connection", "address", c.peer.Addr, "cause", why.cause, "reason", why.sentence)
	}
	c.out.hangUp(why)
}

// release undoes all that the connection has set up. Its reader calls it, once, and then flushes w.
func (c *conn) release(w *writer) {
	c.turn = turn{writer: w, now: clock()}
	c.deadline.stop()
	if c.loggedIn {
		c.publishWill()
		c.broker.router.disconnect(c, w)
	}
	c.out.close()
	c.broker.metrics.connections.Dec()
	c.broker.door.leave(c)
}
