package broker

import (
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/schemas"
)

// memoryInUse counts the heap and the goroutines' stacks.
func memoryInUse() int {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc + stats.StackInuse)
}

// comeAndGo connects n new players over every transport, who leave in every way, and waits until
// the broker has forgotten them.
func (b *testBroker) comeAndGo(n int) {
	for i := range n {
		who := login{transport: transports[i%3], version: byte(4 + i%2), name: "player " + strconv.Itoa(i)}
		c := b.dial(who).logIn(who)
		c.subscribe(schemas.OutTopic("plaza", who.name, "#"))
		c.send(publishPacket(schemas.InTopic("plaza", who.name, schemas.KindCommand), "{}", 2))
		c.write([][]byte{c.encode(disconnectPacket), {0x30, 100, 0}, subscribeWithoutOptions, {}, {0xFF, 0}}[i%5])
		c.stream.Close()
	}
	b.awaitEmpty()
	eventually(b.t, "the players are forgotten", func() bool {
		b.router.mu.RLock()
		defer b.router.mu.RUnlock()
		return len(b.router.players) == 0
	})
}

func TestComingAndGoingLeavesNoGoroutine(t *testing.T) {
	b := startBroker(t, Options{})
	before := runtime.NumGoroutine()
	b.comeAndGo(300)
	eventually(t, "the goroutines have ended", func() bool { return runtime.NumGoroutine() <= before })
}

func BenchmarkTenThousandComeAndGo(b *testing.B) {
	const cycles = 10_000
	broker := startBroker(b, Options{})
	broker.comeAndGo(cycles) // Maps keep the size that they have reached.
	goroutines, memory := runtime.NumGoroutine(), memoryInUse()
	for b.Loop() {
		broker.comeAndGo(cycles)
	}
	b.ReportMetric(float64(runtime.NumGoroutine()-goroutines), "leaked-goroutines")
	b.ReportMetric(float64(memoryInUse()-memory)/float64(b.N*cycles), "leaked-B/cycle")
}

// discard is a socket that takes everything.
type discard struct{ socket }

func (discard) write(data []byte) int { return len(data) }

// steadyTick returns one tick of one WebSocket player, an input in and a snapshot out, without the kernel.
func steadyTick(t testing.TB) (tick func()) {
	b := startBroker(t, Options{Limits: Limits{MessageRate: 1e9, ByteRate: 1e12}, Access: new(testAccess)})
	var inputs atomic.Int64
	must(b.Bus().Subscribe(t.Context(), "world/+/in/#", func(string, []byte) { inputs.Add(1) }))
	w := b.newWriter()
	c := &conn{broker: b.Broker, peer: auth.Peer{Local: true}}
	c.out.framed, c.out.socket = true, discard{}
	player := newClient(t, nil, 5).overFrames(nil)
	c.receive(player.frame(player.encode(alice.packet(), subscribePacket(aliceSnapshots))), clock(), w)
	t.Cleanup(func() {
		c.deadline.stop()
		expect(t, inputs.Load() > 0 && testutil.ToFloat64(b.metrics.sent) == float64(inputs.Load()), true)
	})

	input := player.frame(player.encode(publishPacket(aliceInputs, strings.Repeat("i", 30), 0)))
	buf, snapshots := make([]byte, len(input)), []bus.Message{{Topic: aliceSnapshots, Payload: make([]byte, 300)}}
	now := clock()
	return func() {
		copy(buf, input)
		now += time.Microsecond
		c.receive(buf, now, w)
		w.PublishAll(snapshots)
		w.Flush()
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	expect(t, testing.AllocsPerRun(1000, steadyTick(t)), 0)
}

func BenchmarkTickWithoutTheKernel(b *testing.B) {
	tick := steadyTick(b)
	b.ReportAllocs()
	for b.Loop() {
		tick()
	}
}
