package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/hiroba/hiroba/internal/testkit"
)

// BenchmarkHostFailover stops one of three hosts under the bots, and times from the signal to the
// first snapshot that the slowest of its worlds sends from another.
func BenchmarkHostFailover(b *testing.B) {
	for _, fault := range []struct {
		name string
		stop func(*testkit.Server)
	}{{"kill", (*testkit.Server).Kill}, {"rolling", (*testkit.Server).Stop}} {
		b.Run(fault.name, func(b *testing.B) {
			ids, files := worldsNamed(10)
			d := deploy(b, 2, 3, files...)
			bots := launchFleet(b, d.url, ids, *botCount, time.Second)
			watchers := d.watch(ids)
			var gaps []time.Duration
			for b.Loop() {
				gaps = append(gaps, d.timeFailover(watchers, fault.stop))
			}
			bots.verify(d.brokers[0])
			reportSpread(b, "resume", gaps)
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (d *deployment) timeFailover(watchers []*testkit.Player, stop func(*testkit.Server)) time.Duration {
	host, epochs, players := d.busiest(), map[*testkit.Player]int64{}, map[*testkit.Player]int{}
	for _, watcher := range watchers {
		epochs[watcher] = watcher.See("its world", nil).Epoch
		players[watcher] = testkit.Query[int](host, `SELECT players FROM hiroba.worlds WHERE id = $1`, watcher.World)[0]
	}
	stranded, stopped := int(host.Metric("hiroba_players")), make(chan struct{})
	began := time.Now()
	go func() { defer close(stopped); stop(host) }()
	testkit.Eventually(d.t, "the worlds to resume", func() bool {
		for watcher, epoch := range epochs {
			if snapshot, _ := watcher.Latest(); snapshot.Epoch > epoch {
				stranded -= players[watcher]
				delete(epochs, watcher)
			}
		}
		return stranded <= 0
	})
	gap := time.Since(began)
	<-stopped
	host.Start()
	d.awaitLinks()
	return gap
}

// BenchmarkBrokerFailover kills the broker that has all the bots, and times until the last has
// joined again through the other.
func BenchmarkBrokerFailover(b *testing.B) {
	ids, files := worldsNamed(10)
	d := deploy(b, 2, 3, files...)
	d.brokers[1].Stop()
	bots := launchFleet(b, d.url, ids, *botCount, time.Second)
	var gaps []time.Duration
	for turn := 0; b.Loop(); turn++ {
		d.brokers[(turn+1)%2].Start()
		d.awaitLinks()
		joins := map[*worker]int64{}
		for _, bot := range bots.bots {
			joins[bot] = bot.joins.Load()
		}
		began := time.Now()
		d.brokers[turn%2].Kill()
		testkit.Eventually(b, "the bots to be back", func() bool {
			return !slices.ContainsFunc(bots.bots, func(bot *worker) bool { return bot.joins.Load() == joins[bot] })
		})
		gaps = append(gaps, time.Since(began))
		bots.awaitProgress()
	}
	bots.verify(d.brokers[0])
	reportSpread(b, "back", gaps)
	b.ReportMetric(0, "ns/op")
}

// BenchmarkSeatAThousand times from the first join to the last reply, on two brokers and three hosts.
func BenchmarkSeatAThousand(b *testing.B) {
	var times []time.Duration
	var copies int
	for b.Loop() {
		d := deploy(b, 2, 3, sixteenSeats)
		players := d.connectCrowd(1000)
		began := time.Now()
		copies = max(copies, len(seatCrowd(b, players)))
		times = append(times, time.Since(began))
		for _, player := range players {
			player.Close()
		}
		for _, server := range slices.Concat(d.hosts, d.brokers) {
			server.Kill()
		}
	}
	reportSpread(b, "seated", times)
	b.ReportMetric(float64(copies), "copies")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkIdleWorlds compares a server with many empty worlds of ten entities to one with a
// single world. One iteration is a second of waiting.
func BenchmarkIdleWorlds(b *testing.B) {
	testkit.Binary(b) // Built now, so that no start is timed with the compiler.
	baseline := map[string]float64{}
	for _, count := range []int{1, 100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			_, files := worldsNamed(count)
			for i := range files {
				files[i] += "entities:\n"
				for n := range 10 {
					files[i] += fmt.Sprintf("  - {id: wall%d, pos: [%d, 1, 20], box: [1, 2, 8]}\n", n, 5*n)
				}
			}
			database, began := startOwnPostgres(b), time.Now()
			server := testkit.Spawn(b, testkit.Options{
				DatabaseURL: database.URL, Worlds: files, Args: []string{"--unload-after", "1h", "--metrics", "127.0.0.1:0"},
			})
			start, report := time.Since(began), reportCPU(b, server)
			for b.Loop() {
				time.Sleep(time.Second)
			}
			report()
			b.ReportMetric(start.Seconds()*1000, "start-ms")

			server.HTTP = server.Metrics
			server.Request(http.MethodGet, "/debug/pprof/heap?gc=1", "", "")
			if loaded := server.Metric("hiroba_worlds"); loaded != float64(count) {
				b.Fatalf("%v worlds are loaded", loaded)
			}
			for unit, bytes := range map[string]float64{
				"live-KiB/world":     server.Metric("go_memstats_heap_alloc_bytes") + server.Metric("go_memstats_stack_inuse_bytes"),
				"resident-KiB/world": server.Metric("process_resident_memory_bytes"),
			} {
				if count == 1 {
					baseline[unit] = bytes
				} else {
					b.ReportMetric((bytes-baseline[unit])/1024/float64(count-1), unit)
				}
			}
		})
	}
}
