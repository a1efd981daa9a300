package pgtest

import (
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// Relay is a network path to a test's database that the test can break.
type Relay struct {
	// URL reaches the database through the relay.
	URL string

	target string
	deaf   atomic.Bool

	mu    sync.Mutex
	cut   bool
	conns map[net.Conn]bool
}

// NewRelay relays to the database at a TCP URL until the test ends.
func NewRelay(t testing.TB, databaseURL string) *Relay {
	t.Helper()
	address, err := url.Parse(databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &Relay{target: address.Host, conns: map[net.Conn]bool{}}
	address.Host = listener.Addr().String()
	r.URL = address.String()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.serve(client)
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		r.Cut()
	})
	return r
}

// Cut closes every connection, and refuses new ones until Mend.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut = true
	for conn := range r.conns {
		_ = conn.Close()
	}
}

// LoseAnswers passes requests on but drops what Postgres answers, so that commits succeed and
// nobody learns of it. Only Cut and then Mend get out of that.
func (r *Relay) LoseAnswers() { r.deaf.Store(true) }

// Mend lets new connections through.
func (r *Relay) Mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut = false
	r.deaf.Store(false)
}

func (r *Relay) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", r.target)
	if err != nil {
		return
	}
	defer server.Close()

	r.mu.Lock()
	r.conns[client] = true
	cut := r.cut
	r.mu.Unlock()
	if !cut {
		go pass(client, server, &r.deaf)
		pass(server, client, new(atomic.Bool))
	}
	r.mu.Lock()
	delete(r.conns, client)
	r.mu.Unlock()
}

func pass(to, from net.Conn, drop *atomic.Bool) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err == nil && !drop.Load() {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}
