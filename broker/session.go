package broker

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/internal/bus/wire"
)

// newMochi returns the server that speaks the protocol for us: it decodes, validates and
// acknowledges packets and keeps retained messages. It is handed one whole packet at a time and
// never sees a socket, so it needs no goroutines, queues or buffers for a client.
func newMochi() (*mochi.Server, error) {
	capabilities := mochi.NewDefaultServerCapabilities()
	capabilities.MaximumClientWritesPending = 0   // Messages wait in our outboxes.
	capabilities.MaximumSessionExpiryInterval = 0 // A session ends with its connection.
	capabilities.MaximumMessageExpiryInterval = 0
	capabilities.TopicAliasMaximum = 0 // The rules must see every topic.
	// Echoing a publisher's user properties makes a PUBACK that strict clients reject.
	capabilities.Compatibilities.NoInheritedPropertiesOnAck = true
	server := mochi.New(&mochi.Options{
		Capabilities:            capabilities,
		ClientNetReadBufferSize: 16,
		Logger:                  slog.New(slog.DiscardHandler), // It would log whole packets, tokens included.
	})
	return server, server.AddHook(new(hooks), nil)
}

// session is a connection as mochi sees it: a net.Conn that reads the packet in hand and writes to
// the outbox.
type session struct {
	net.Conn // Never set: mochi calls only the methods below.
	conn     *conn
	client   *mochi.Client
	packet   bytes.Reader
}

func (s *session) Read(buf []byte) (int, error) { return s.packet.Read(buf) }

func (s *session) Write(packet []byte) (int, error) {
	s.conn.out.queuePacket(packet, s.conn.turn.writer)
	s.conn.checkBacklog()
	return len(packet), nil
}

func (s *session) Close() error {
	s.conn.done = true
	return nil
}

func (s *session) RemoteAddr() net.Addr { return &net.IPAddr{IP: s.conn.peer.Addr.AsSlice()} }

func (c *conn) handleWithMochi(raw []byte) {
	defer func() {
		// Some malformed packets make mochi's decoder index out of range.
		if fault := recover(); fault != nil {
			c.end(protocolError(fmt.Errorf("%v", fault)))
		}
	}()
	packet, err := c.decode(raw)
	switch {
	case err != nil:
	case c.loggedIn:
		err = c.process(packet)
	default:
		c.login(packet)
	}
	if err != nil {
		c.end(protocolError(err))
	}
}

func (c *conn) decode(raw []byte) (*packets.Packet, error) {
	s := &c.session
	if s.client == nil {
		s.conn = c
		s.client = c.broker.mochi.NewClient(s, "", "", false)
	}
	s.packet.Reset(raw)
	defer s.packet.Reset(nil)
	var header packets.FixedHeader
	if err := s.client.ReadFixedHeader(&header); err != nil {
		return nil, err
	}
	packet, err := s.client.ReadPacket(&header)
	return &packet, err
}

func (c *conn) process(packet *packets.Packet) error {
	switch packet.FixedHeader.Type {
	case packets.Publish:
		// Mochi would drop a message for $SYS without acknowledging it; the rules refuse it properly.
		if strings.HasPrefix(strings.ToUpper(packet.TopicName), mochi.SysPrefix) {
			packet.TopicName = "$"
		}
	case packets.Subscribe:
		return c.subscribe(packet)
	case packets.Unsubscribe:
		return c.unsubscribe(packet)
	case packets.Disconnect:
		// The will is ours to send, and a session's expiry can't be changed.
		if c.done = true; packet.ReasonCode != packets.CodeDisconnectWillMessage.Code {
			c.session.client.Properties.Will = mochi.Will{}
		}
		return nil
	case packets.Pingreq, packets.Pubrel:
		c.afford(meterCommands) // MQTT has no way to refuse these, so past the rate they only earn a rest.
	default:
		// Nothing is sent above QoS 0, so no acknowledgement is due; mochi would send the will on a second CONNECT.
		return fmt.Errorf("a client has no cause to send %s", packets.PacketNames[packet.FixedHeader.Type])
	}
	return c.broker.mochi.InjectPacket(c.session.client, *packet)
}

// sessionCount numbers sessions. Mochi knows each by its number, so no client id can reach another's.
var sessionCount atomic.Uint64

func (c *conn) login(connect *packets.Packet) {
	client := c.session.client
	client.ParseConnect("", *connect)
	client.ID = strconv.FormatUint(sessionCount.Add(1), 10)
	replaced, refused := c.admit(connect)
	backlog := c.broker.limits.MaxBacklogBytes
	if c.isHost() {
		backlog = wire.MaxPacketBytes
	}
	mqtt5 := connect.ProtocolVersion == 5
	c.out.configure(mqtt5, int(connect.Properties.MaximumPacketSize), backlog)
	if refused != nil {
		_ = c.broker.mochi.SendConnack(client, refused.connackReason(mqtt5), false, nil) // The connection ends either way.
		c.end(refused)
		return
	}
	c.loggedIn = true
	if replaced != nil {
		c.broker.poller.poll() // What it sent before this client connected still counts.
		replaced.end(endTakenOver)
	}
	if err := c.broker.mochi.SendConnack(client, packets.CodeSuccess, false, c.connackProperties()); err != nil {
		c.end(protocolError(err))
	}
	c.out.accept()
	c.deadline.watch(c, time.Duration(connect.Connect.Keepalive)*time.Second)
}

func (c *conn) admit(connect *packets.Packet) (replaced *conn, refused *ending) {
	if code := connect.ConnectValidate(); !errors.Is(code, packets.CodeSuccess) {
		return nil, protocolError(code)
	}
	identity, err := c.broker.auth.Login(string(connect.Connect.Username), string(connect.Connect.Password), c.peer)
	if err != nil {
		return nil, loginRefused(err)
	}
	c.identity, c.clientID = identity, connect.Connect.ClientIdentifier
	switch {
	case c.isHost():
		return nil, nil
	case c.overLimit != nil:
		return nil, c.overLimit
	}
	return c.broker.router.connect(c, c.turn.writer)
}

// connackProperties states what mochi leaves out.
func (c *conn) connackProperties() *packets.Properties {
	return &packets.Properties{
		MaximumPacketSize:      uint32(c.maxPacketBytes()),
		SharedSubAvailableFlag: true,
		SubIDAvailableFlag:     true,
	}
}

// hooks is how mochi calls back while it handles a packet.
type hooks struct{ mochi.HookBase }

func (*hooks) ID() string { return "hiroba" }

func (*hooks) Provides(event byte) bool {
	return event == mochi.OnACLCheck || event == mochi.OnPublish || event == mochi.OnPacketEncode
}

func connOf(client *mochi.Client) *conn { return client.Net.Conn.(*session).conn }

// OnACLCheck lets every publish on to OnPublish, which has the payload to answer with.
func (*hooks) OnACLCheck(*mochi.Client, string, bool) bool { return true }

// OnPublish routes the message, and has mochi only acknowledge it: after any other error, mochi
// would deliver it as well.
func (*hooks) OnPublish(client *mochi.Client, packet packets.Packet) (packets.Packet, error) {
	var except []string
	for _, property := range packet.Properties.User {
		if property.Key == wire.ExceptProperty {
			except = append(except, property.Val)
		}
	}
	code := connOf(client).publish(wire.Publish{Topic: packet.TopicName, Payload: packet.Payload, Retain: packet.FixedHeader.Retain}, except)
	// Mochi passes a reason on in a PUBACK whatever the QoS, which only suits QoS 1.
	if code.Code != packets.CodeSuccess.Code && packet.ProtocolVersion == 5 && packet.FixedHeader.Qos == 1 {
		return packet, code
	}
	return packet, packets.CodeSuccessIgnore
}

func (*hooks) OnPacketEncode(_ *mochi.Client, packet packets.Packet) packets.Packet {
	if packet.FixedHeader.Type == packets.Connack {
		packet.Mods.DisallowProblemInfo = false // MQTT 5 allows a reason here even to a client that asked for none.
	}
	return packet
}
