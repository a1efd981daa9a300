package e2e

import (
	"crypto/tls"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/client"
	"github.com/hiroba/hiroba/internal/selfsigned"
	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/schemas"
)

// walk is one client's attempt to join and walk a metre.
type walk struct {
	url, version, player, token, caFile string
	trust                               *tls.Config
}

func TestOtherPeoplesClientsJoinAndWalk(t *testing.T) {
	t.Parallel()
	caFile := filepath.Join(t.TempDir(), "certificate.pem")
	roots, err := selfsigned.Write(caFile)
	testkit.Must(t, err)
	trust, world := &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"}, []string{"id: w\nspawn: {min: [0,0,0], max: [0,0,0]}"}
	plain := testkit.Serve(t, testkit.Options{Worlds: world})
	secure := testkit.Serve(t, testkit.Options{Worlds: world, TLS: trust, Args: []string{"--tls-cert", caFile, "--tls-key", caFile}})

	for name, run := range map[string]func(walk, *testing.T){
		"mosquitto": walk.byMosquitto, "python": walk.byPython, "mqtt.js": walk.byMQTTjs, "paho.golang": walk.byPahoGolang,
	} {
		for i, url := range []string{plain.MQTT, plain.WebSocket(), secure.MQTT, secure.WebSocket()} {
			scheme, _, _ := strings.Cut(url, ":")
			if name == "mosquitto" && strings.HasPrefix(scheme, "ws") {
				continue // Its clients have no WebSocket.
			}
			// MQTT 3.1.1 and 5 each get one plain transport and one with TLS.
			w := walk{url: url, version: []string{"4", "5", "5", "4"}[i], player: name + "-" + scheme, caFile: caFile, trust: trust}
			w.token = testkit.Token(t, auth.Identity{Player: w.player})
			t.Run(w.player, func(t *testing.T) { run(w, t) })
		}
	}
}

func (w walk) arrived() string { return fmt.Sprintf(`"id":"@%s","pos":[1,0,0]`, w.player) }

func (w walk) byPython(t *testing.T) { w.byScript(t, debianPython, "e2e/testdata/walker.py") }

func (w walk) byMQTTjs(t *testing.T) { w.byScript(t, "node", "e2e/testdata/walker.js") }

func (w walk) byScript(t *testing.T, interpreter, script string) {
	if saw := outputOf(t, program(t, interpreter, script, w.url, w.version, w.player, w.token, w.caFile)); !strings.Contains(saw, w.arrived()) {
		t.Fatalf("%s lacks %s", saw, w.arrived())
	}
}

func (w walk) byMosquitto(t *testing.T) {
	run := func(tool string, args ...string) string {
		args = append(args, "-h", "127.0.0.1", "-p", portOf(t, w.url), "-V", map[string]string{"4": "311", "5": "5"}[w.version], "-u", w.player, "-P", w.token)
		if strings.HasPrefix(w.url, "mqtts") {
			args = append(args, "--cafile", w.caFile)
		}
		return outputOf(t, program(t, tool, args...))
	}
	run("mosquitto_pub", "-q", "1", "-t", schemas.InTopic("w", w.player, schemas.KindCommand), "-m", `{"op":"join"}`)
	run("mosquitto_pub", "-t", schemas.InTopic("w", w.player, schemas.KindInput), "-m", `{"move":[1,0],"hold":5}`)
	testkit.Eventually(t, "the walk to end", func() bool {
		saw := run("mosquitto_sub", "-C", "1", "-t", schemas.OutTopic("w", w.player, schemas.KindSnapshot))
		return strings.Contains(saw, w.arrived())
	})
}

// byPahoGolang goes through our own Go library, which is built on it.
func (w walk) byPahoGolang(t *testing.T) {
	connection, err := client.Connect(t.Context(), client.Options{URL: w.url, Token: w.token, TLS: w.trust})
	testkit.Must(t, err)
	defer connection.Close()
	world, err := connection.Join(t.Context(), "w", client.JoinOptions{})
	testkit.Must(t, err)
	world.Steer(client.Controls{Move: [2]float64{1, 0}, For: time.Minute})
	testkit.Eventually(t, "the server to have the avatar a metre on", func() bool { return world.Avatar().ServerPose.Pos[0] >= 1 })
}
