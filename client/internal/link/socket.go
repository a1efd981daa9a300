package link

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	// maxBacklog is how many bytes may wait for a socket before it counts as dead.
	maxBacklog = 4 << 20
	// lingerTimeout is how long closing waits for the last packets to leave.
	lingerTimeout = time.Second
)

var errBacklog = errors.New("the server has stopped reading")

// parseURL checks a server's address, and fills in MQTT's usual ports.
func parseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err == nil && u.Hostname() != "" {
		port, known := map[string]string{"mqtt": "1883", "mqtts": "8883", "ws": "", "wss": ""}[u.Scheme]
		if u.Port() == "" && port != "" {
			u.Host = net.JoinHostPort(u.Hostname(), port)
		}
		if known {
			return u, nil
		}
	}
	return nil, fmt.Errorf("%q is no server address: write mqtt://HOST:1883, mqtts://HOST:8883, ws://HOST:8080/mqtt or wss://HOST/mqtt", address)
}

func dial(ctx context.Context, u *url.URL, config *tls.Config) (net.Conn, error) {
	switch u.Scheme {
	case "mqtt":
		return new(net.Dialer).DialContext(ctx, "tcp", u.Host)
	case "mqtts":
		return (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", u.Host)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config}
	defer transport.CloseIdleConnections()
	options := websocket.DialOptions{Subprotocols: []string{"mqtt"}, HTTPClient: &http.Client{Transport: transport}}
	conn, _, err := websocket.Dial(ctx, u.String(), &options) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		return nil, err
	}
	return websocket.NetConn(context.WithoutCancel(ctx), conn, websocket.MessageBinary), nil
}

// socket stands between paho and the network. paho writes a packet in several pieces, each of
// which would be a segment or a WebSocket frame, and it blocks on a stuck connection whatever its
// context says. It locks a connection that has a lock around each packet, so Unlock sends it.
type socket struct {
	net.Conn
	reader *bufio.Reader

	mu      sync.Mutex
	backlog []byte
	wake    chan struct{}
	closing chan struct{}
	close   func()
	closed  chan struct{}
}

func newSocket(conn net.Conn) *socket {
	s := &socket{
		Conn: conn, reader: bufio.NewReader(conn),
		wake: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	s.close = sync.OnceFunc(func() {
		_ = conn.SetWriteDeadline(time.Now().Add(lingerTimeout))
		close(s.closing)
	})
	go s.drain()
	return s
}

func (s *socket) Read(p []byte) (int, error) { return s.reader.Read(p) }

func (s *socket) Lock() { s.mu.Lock() }

func (s *socket) Write(p []byte) (int, error) {
	if len(s.backlog)+len(p) > maxBacklog {
		s.close()
		return 0, errBacklog
	}
	s.backlog = append(s.backlog, p...)
	return len(p), nil
}

func (s *socket) Unlock() {
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *socket) Close() error {
	s.close()
	<-s.closed
	return nil
}

func (s *socket) drain() {
	defer close(s.closed)
	defer s.Conn.Close()
	var batch []byte
	for last := false; !last; {
		select {
		case <-s.wake:
		case <-s.closing:
			last = true
		}
		s.mu.Lock()
		batch, s.backlog = s.backlog, batch[:0]
		s.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		if _, err := s.Conn.Write(batch); err != nil {
			return
		}
	}
}
