package broker

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/hiroba/hiroba/internal/prefetch"
)

const (
	// Waking up costs more than a read, so a busy poller rests between batches. The rest grows with
	// the sockets, and stays shorter than the time that a tick takes to write to them.
	shortestRest  = 2 * time.Millisecond
	longestRest   = 6 * time.Millisecond
	restPerSocket = 7 * time.Microsecond
	// The poller is busy when it has at least busySockets, and made busyReads in the last loadWindow.
	busySockets = 32
	busyReads   = 64
	loadWindow  = 64 * time.Millisecond

	eventsPerWait = 256
)

// poller reads every rawSocket from one goroutine.
//
// When quiet, it parks in the runtime on a doorbell: a second epoll set that holds only the first,
// and rings once each time it is armed. Parking on the first would have each packet wake the
// runtime even while we batch, and blocking in epoll_wait would hold up other goroutines.
type poller struct {
	epoll    int
	doorbell *os.File
	stopped  chan struct{}

	// mu is held for a batch, by the poller's goroutine or by a caller of poll.
	mu     sync.Mutex
	closed bool
	conns  []*conn // by file descriptor
	count  int
	writer *writer
	events [eventsPerWait]unix.EpollEvent
	ready  [eventsPerWait]*conn
	buf    []byte
	load   load
}

// load counts reads in consecutive windows.
type load struct {
	since             time.Duration
	current, previous int
}

func (l *load) add(reads int, now time.Duration) {
	if age := now - l.since; age > 2*loadWindow {
		*l = load{since: now}
	} else if age > loadWindow {
		*l = load{since: now, previous: l.current}
	}
	l.current += reads
}

func newPoller(w *writer) (*poller, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	bell, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, errors.Join(err, unix.Close(epoll))
	}
	err = errors.Join(unix.SetNonblock(bell, true),
		unix.EpollCtl(bell, unix.EPOLL_CTL_ADD, epoll, &unix.EpollEvent{Events: unix.EPOLLONESHOT}))
	doorbell := os.NewFile(uintptr(bell), "doorbell")
	raw, rawErr := doorbell.SyscallConn()
	if err = errors.Join(err, rawErr); err != nil {
		return nil, errors.Join(err, doorbell.Close(), unix.Close(epoll))
	}
	p := &poller{epoll: epoll, doorbell: doorbell, stopped: make(chan struct{}), writer: w, buf: make([]byte, hostReadBytes)}
	go p.run(raw)
	return p, nil
}

func (p *poller) run(doorbell syscall.RawConn) {
	defer close(p.stopped)
	var ring [1]unix.EpollEvent
	armed := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT}
	rang := func(bell uintptr) bool {
		_ = unix.EpollCtl(int(bell), unix.EPOLL_CTL_MOD, p.epoll, &armed) // Changing a registration needs no resources.
		return len(readyEvents(int(bell), ring[:])) > 0
	}
	for {
		switch more, rest := p.batch(); {
		case more:
			runtime.Gosched()
		case rest > 0:
			time.Sleep(rest)
		case doorbell.Read(rang) != nil:
			return
		}
	}
}

// readyEvents never waits, so the scheduler need not be told of the call.
func readyEvents(epoll int, events []unix.EpollEvent) []unix.EpollEvent {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return nil
	}
	return events[:n]
}

func (p *poller) poll() { p.batch() }

// batch gives each ready socket a turn. It reports whether one has more to read right now, and
// how long to rest if the poller is busy.
func (p *poller) batch() (more bool, rest time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false, 0
	}
	now := clock()
	served := 0
	for {
		events := readyEvents(p.epoll, p.events[:])
		ready := p.ready[:len(events)]
		for i, event := range events {
			ready[i] = p.conns[event.Fd]
		}
		for i, c := range ready {
			if i%prefetch.BatchSize == 0 {
				prefetchSenders(ready[i:min(i+prefetch.BatchSize, len(ready))])
			}
			more = p.serve(c, events[i].Events, now) || more
		}
		clear(ready)
		// Epoll takes turns among ready sockets, so after count of them all have had one.
		if served += len(events); len(events) < eventsPerWait || served >= p.count {
			break
		}
	}
	p.writer.Flush()
	p.load.add(served, now)
	if p.count < busySockets || max(p.load.current, p.load.previous) < busyReads {
		return more, 0
	}
	return more, min(max(time.Duration(p.count)*restPerSocket, shortestRest), longestRest)
}

func (p *poller) serve(c *conn, events uint32, now time.Duration) (more bool) {
	if events&unix.EPOLLOUT != 0 {
		c.writable(p.writer)
	}
	if events&^unix.EPOLLOUT == 0 {
		return false
	}
	buf := p.buf[:c.readBytes]
	n, open := c.raw.read(buf)
	rest := c.receive(buf[:n], now, p.writer)
	// A client that has gone is not read to the end of a flood.
	if !open || c.finished() || rest > 0 && events&unix.EPOLLHUP != 0 {
		p.conns[c.raw.fd] = nil
		p.count--
		c.release(p.writer)
		return false
	}
	if rest > 0 {
		c.raw.rest(rest)
		return false
	}
	// The end of a stream may have come with its last bytes, and makes no edge of its own.
	if more = n == len(buf) || events&^(unix.EPOLLIN|unix.EPOLLOUT) != 0; more {
		c.raw.readAgain()
	}
	return more
}

// add is called with mu held.
func (p *poller) add(c *conn) {
	if missing := c.raw.fd + 1 - len(p.conns); missing > 0 {
		p.conns = append(p.conns, make([]*conn, missing)...)
	}
	p.conns[c.raw.fd] = c
	p.count++
}

// close is called when no socket is left.
func (p *poller) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.doorbell.Close()
	<-p.stopped
	unix.Close(p.epoll)
}
