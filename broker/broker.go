// Package broker is Hiroba's MQTT broker: listeners, logins, topic rules, limits and presence. It
// knows topics and not worlds; the services meet it on the bus.
//
// A connection's bytes take one road, on one goroutine at a time, so its packets keep their order:
//
//	socket → TLS → WebSocket → packets ┬ QoS 0 PUBLISH ───────┬→ rules, limits → router → outboxes
//	                                   └ the rest: mochi ─────┘
//
// On Linux one epoll loop reads all sockets in batches; elsewhere, each connection has its own
// goroutines. Nothing waits for a client to read.
package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/ws"
	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/schemas"
)

// Access says who is kept out of a world, which it names without any copy's suffix. The broker
// asks for every message, so a change holds at once; the answers must come from memory.
type Access interface {
	Private(world string) bool
	Banned(world, player string) bool
}

type openAccess struct{}

func (openAccess) Private(string) bool        { return false }
func (openAccess) Banned(string, string) bool { return false }

// Options configures a Broker. Only Auth is required.
type Options struct {
	Auth   *auth.Authenticator
	Access Access
	// Limits takes its defaults where it is zero.
	Limits     Limits
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Broker serves MQTT clients, and services in the same process.
type Broker struct {
	auth    *auth.Authenticator
	limits  Limits
	logger  *slog.Logger
	metrics *metrics
	mochi   *mochi.Server
	router  *router
	door    *door
	poller  *poller
	// spare is what all players share once their own allowances are spent.
	spare        allowance
	rateRefusals [meterCount]*schemas.Refusal
	// logBudget keeps clients from filling the log.
	logBudget *rate.Limiter
	closeOnce sync.Once
}

// New returns a broker that has no listeners yet.
func New(options Options) (*Broker, error) {
	if options.Auth == nil {
		return nil, errors.New("a broker needs Options.Auth")
	}
	if options.Access == nil {
		options.Access = openAccess{}
	}
	if options.Logger == nil {
		options.Logger = slog.Default()
	}
	limits, err := options.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	b := &Broker{
		auth:         options.Auth,
		limits:       limits,
		logger:       options.Logger,
		metrics:      newMetrics(options.Registerer),
		door:         newDoor(limits),
		logBudget:    rate.NewLimiter(2, 20),
		rateRefusals: limits.rateRefusals(),
	}
	if b.mochi, err = newMochi(); err != nil {
		return nil, err
	}
	b.router = newRouter(options.Access, b.mochi.Topics, limits)
	if b.poller, err = newPoller(b.newWriter()); err != nil {
		return nil, fmt.Errorf("cannot start the broker's poller: %w", err)
	}
	return b, nil
}

// Bus returns the broker as services in this process see it.
func (b *Broker) Bus() bus.Bus { return localBus{b} }

// ServeMQTT accepts MQTT connections, over TLS if the listener is from ListenTLS. It returns nil once
// the broker or the listener is closed.
func (b *Broker) ServeMQTT(listener net.Listener) error {
	defer listener.Close()
	if !b.door.addListener(listener) {
		return nil
	}
	for {
		stream, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return nil
		case err != nil:
			// Running out of file descriptors passes, and must not end the listener.
			b.logSparingly(slog.LevelWarn, "cannot accept a connection", "error", err)
			time.Sleep(20 * time.Millisecond)
		default:
			go b.serve(stream, b.auth.PeerOfConn(stream), false, nil)
		}
	}
}

// WebSocketHandler serves MQTT over WebSocket.
func (b *Broker) WebSocketHandler() http.Handler {
	upgrader := ws.HTTPUpgrader{
		Timeout:  b.limits.HandshakeTimeout,
		Protocol: func(name string) bool { return name == "mqtt" || name == "mqttv3.1" },
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			w.Header().Set("Upgrade", "websocket")
			http.Error(w, "This is MQTT over WebSocket: connect with an MQTT client.", http.StatusUpgradeRequired)
			return
		}
		if !b.auth.AllowsOrigin(r) {
			b.metrics.refusals.WithLabelValues("origin").Inc()
			http.Error(w, "This page's origin is not among the server's allowed origins.", http.StatusForbidden)
			return
		}
		r.Header.Set("Connection", strings.Join(r.Header.Values("Connection"), ", ")) // The library reads only the first.
		stream, buffered, _, err := upgrader.Upgrade(r, w)
		if err != nil {
			if stream != nil {
				stream.Close()
			}
			return // Upgrade has answered.
		}
		early, _ := buffered.Peek(buffered.Reader.Buffered()) // What is buffered can be peeked.
		// Returning lets go of the request, net/http's buffers and its goroutine's grown stack.
		go b.serve(stream, b.auth.PeerOfRequest(r), true, append([]byte(nil), early...))
	})
}

// Close stops the listeners, tells every client to come back later, and waits until all are gone.
func (b *Broker) Close() error {
	b.closeOnce.Do(func() {
		for _, c := range b.door.shut() {
			c.end(endShutdown)
		}
		b.door.awaitEmpty()
		b.poller.close()
	})
	return nil
}

func (b *Broker) logSparingly(level slog.Level, message string, args ...any) {
	if b.logBudget.Allow() {
		b.logger.Log(context.Background(), level, message, args...)
	}
}
