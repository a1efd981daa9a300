package broker

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	connections             prometheus.Gauge
	received, sent, dropped prometheus.Counter
	receivedBytes           prometheus.Counter
	sentBytes               prometheus.Counter
	refusals, endings       *prometheus.CounterVec
}

// tally is what a writer has counted since its last flush, which spares each message an atomic.
type tally struct {
	received, sent, dropped  int
	receivedBytes, sentBytes int
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	factory := promauto.With(registerer)
	opts := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Namespace: "hiroba", Subsystem: "broker", Name: name, Help: help}
	}
	return &metrics{
		connections:   factory.NewGauge(prometheus.GaugeOpts(opts("connections", "Open connections, logged in or not."))),
		received:      factory.NewCounter(opts("received_packets_total", "MQTT packets from clients.")),
		receivedBytes: factory.NewCounter(opts("received_bytes_total", "Bytes from clients.")),
		sent:          factory.NewCounter(opts("sent_messages_total", "Messages queued for clients.")),
		sentBytes:     factory.NewCounter(opts("sent_bytes_total", "Bytes of the messages queued for clients.")),
		dropped:       factory.NewCounter(opts("dropped_messages_total", "Messages withheld from slow clients, or too large for them.")),
		refusals:      factory.NewCounterVec(opts("refusals_total", "Messages, filters and origins refused."), []string{"cause"}),
		endings:       factory.NewCounterVec(opts("disconnects_total", "Connections that the broker ended or turned away."), []string{"cause"}),
	}
}

func (m *metrics) add(t tally) {
	if t.receivedBytes > 0 {
		m.received.Add(float64(t.received))
		m.receivedBytes.Add(float64(t.receivedBytes))
	}
	if t.sent+t.dropped > 0 {
		m.sent.Add(float64(t.sent))
		m.sentBytes.Add(float64(t.sentBytes))
		m.dropped.Add(float64(t.dropped))
	}
}
