package broker

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/schemas"
)

const (
	tickPeriod    = 50 * time.Millisecond
	crowdVariable = "HIROBA_TEST_CROWD"
)

// crowd is the clients of a benchmark. They run in a process of their own, so that this one's CPU
// time and memory are the broker's.
type crowd struct {
	Addresses map[string]string
	Transport string
	Players   int
}

func TestMain(m *testing.M) {
	var c crowd
	if json.Unmarshal([]byte(os.Getenv(crowdVariable)), &c) == nil {
		c.play()
	}
	m.Run()
}

// play sends each player's inputs, spread over the tick, until standard input ends.
func (c crowd) play() {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	b := &testBroker{t: new(testing.B), addresses: c.Addresses}
	players, inputs := make([]*client, c.Players), make([][]byte, c.Players)
	for i := range players {
		who := login{transport: c.Transport, name: strconv.Itoa(i)}
		players[i] = b.dial(who).logIn(who)
		players[i].subscribe(schemas.OutTopic("city", who.name, "#"))
		players[i].subscribe("world/city/all/#")
		_ = players[i].stream.SetReadDeadline(time.Time{})
		input := publishPacket(schemas.InTopic("city", who.name, schemas.KindInput), strings.Repeat("i", 30), 0)
		inputs[i] = players[i].frame(players[i].encode(input))
	}
	fmt.Println("ready")
	buf := make([]byte, 64<<10)
	for start, n := time.Now(), 0; ; n++ {
		if early := time.Until(start.Add(time.Duration(n) * tickPeriod / time.Duration(c.Players))); early > 0 {
			time.Sleep(early)
		}
		stream := players[n%c.Players].stream
		_, _ = stream.Write(inputs[n%c.Players])
		_ = must(stream.(syscall.Conn).SyscallConn()).Control(func(fd uintptr) { _, _ = syscall.Read(int(fd), buf) })
	}
}

func (c crowd) start(b *testing.B) {
	process := exec.CommandContext(context.Background(), os.Args[0])
	process.Env = append(os.Environ(), crowdVariable+"="+string(must(json.Marshal(c))), "GOMAXPROCS=1")
	process.Stderr = os.Stderr
	stdin, stdout := must(process.StdinPipe()), must(process.StdoutPipe())
	expect(b, process.Start(), nil)
	b.Cleanup(func() {
		stdin.Close()
		expect(b, process.Wait(), nil)
	})
	expect(b, must(bufio.NewReader(stdout).ReadString('\n')), "ready\n")
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkPlayerTick runs 20 ticks a second in real time. Each player sends an input and is sent
// a snapshot of 300 bytes. Run it with -cpu 1 -benchtime 100x.
func BenchmarkPlayerTick(b *testing.B) {
	for _, c := range []crowd{
		{Transport: overWebSocket, Players: 1000}, {Transport: overWebSocket, Players: 4000},
		{Transport: overTCP, Players: 1000}, {Transport: overPortable, Players: 1000},
	} {
		b.Run(c.Transport+"/"+strconv.Itoa(c.Players), func(b *testing.B) { measureTicks(b, c) })
	}
}

func measureTicks(b *testing.B, c crowd) {
	broker := startBroker(b, Options{})
	var inputs atomic.Int64
	must(broker.Bus().Subscribe(b.Context(), "world/+/in/#", func(string, []byte) { inputs.Add(1) }))
	snapshots := make([]bus.Message, c.Players)
	payload := make([]byte, 300)
	for i := range snapshots {
		snapshots[i] = bus.Message{Topic: schemas.OutTopic("city", strconv.Itoa(i), schemas.KindSnapshot), Payload: payload}
	}
	c.Addresses = broker.addresses
	empty := memoryInUse()
	c.start(b)
	perPlayer := (memoryInUse() - empty) / c.Players

	w, ticker := broker.Bus().NewWriter(), time.NewTicker(tickPeriod)
	inputs.Store(0)
	before := cpuTime()
	for b.Loop() {
		<-ticker.C
		broker.Bus().Poll()
		for _, snapshot := range snapshots {
			w.Publish(snapshot)
		}
		w.Flush()
	}
	playerTicks := float64(b.N * c.Players)
	b.ReportMetric(float64((cpuTime()-before).Microseconds())/playerTicks, "CPU-µs/player/tick")
	b.ReportMetric(float64(inputs.Load())/playerTicks, "inputs/player/tick")
	b.ReportMetric(float64(perPlayer), "B/player")
}
