package deploy

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"go.yaml.in/yaml/v3"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/postgres/pgtest"
	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/schemas"
)

func playThroughRollout(t *testing.T, built image, overlay string) {
	dir, database := copyKustomizations(t), pgtest.URL(t)
	node := &kubelet{image: built, manifests: render(t, dir, overlay), secrets: map[reference]string{
		{"hiroba", "database-url"}: database, {"hiroba", "token-secret"}: testkit.Secret,
	}}
	if slices.ContainsFunc(node.manifests, func(o object) bool { return o.Kind == "Secret" }) {
		t.Error("the manifests have a Secret, which anyone could read")
	}
	broker := node.start(t, "broker")
	brokers := node.headless(t, "brokers", broker)
	old := node.start(t, "world", brokers...)
	expectPrivateMetrics(t, broker)
	alice := connect(t, broker).Join("plaza")
	walk(alice)

	// While pods with two versions of the file run side by side, the later one's holds.
	file := filepath.Join(dir, "base/worlds/plaza.yaml")
	testkit.Must(t, os.WriteFile(file, append(read(t, file), "  - {id: statue, pos: [0, 0, 20]}\n"...), 0o600))
	node.manifests = render(t, dir, overlay)
	node.start(t, "world", brokers...)
	hasStatue := func(s testkit.Snapshot) bool { return s.Entity("statue").ID != "" }
	before := alice.See("the new file's statue", hasStatue)

	old.terminate(t)
	alice.See("the world on its next host", func(s testkit.Snapshot) bool { return s.Epoch > before.Epoch && hasStatue(s) })
	walk(alice)
	versions := testkit.Run("", "sql", "--database-url", database, "--format=csv", "SELECT version FROM hiroba_store.definitions")
	if got := strings.Fields(versions.Stdout); !slices.Equal(got, []string{"version", "2"}) {
		t.Errorf("the world should have been defined twice: %+v", versions)
	}
}

func expectPrivateMetrics(t *testing.T, broker *pod) {
	for _, path := range []string{"/metrics", "/debug/pprof/"} {
		if public, private := broker.get("http", path), broker.get("metrics", path); public != http.StatusForbidden || private != http.StatusOK {
			t.Errorf("%s answers %d behind the ingress and %d on the private port", path, public, private)
		}
	}
}

func playUnderCompose(t *testing.T, built image) {
	var compose struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
		}
	}
	testkit.Must(t, yaml.Unmarshal(read(t, "compose.yaml"), &compose))
	database, err := url.Parse(pgtest.URL(t))
	testkit.Must(t, err)
	password, _ := database.User.Password()
	database.User = url.User(database.User.Username())
	dotEnv := map[string]string{"POSTGRES_PASSWORD": password, "HIROBA_TOKEN_SECRET": testkit.Secret}

	up := func(service string, standIns ...string) *pod {
		var env []string
		for name, value := range compose.Services[service].Environment {
			value = os.Expand(value, func(variable string) string { return dotEnv[strings.Split(variable, ":?")[0]] })
			env = append(env, name+"="+strings.Replace(value, "postgres://hiroba@postgres:5432/hiroba", database.String(), 1))
		}
		p := built.launch(t, compose.Services[service].Command, env, map[string]int{"mqtt": 1883, "http": 8080, "metrics": 9090}, standIns...)
		p.awaitOK(t, "metrics", "/readyz")
		return p
	}
	broker := up("broker-1")
	up("world", "//brokers:1883", "//"+broker.address("mqtt"))
	walk(connect(t, broker).Join("lobby"))
}

// connect logs alice in by WebSocket, as through an ingress.
func connect(t *testing.T, broker *pod) *testkit.Player {
	//nolint:bodyclose // The library closes it.
	socket, _, err := websocket.Dial(t.Context(), "ws://"+broker.address("http")+"/mqtt", &websocket.DialOptions{Subprotocols: []string{"mqtt"}})
	testkit.Must(t, err)
	conn := websocket.NetConn(t.Context(), socket, websocket.MessageBinary)
	alice, err := testkit.Connect(t, conn, "alice", testkit.Token(t, auth.Identity{Player: "alice"}))
	testkit.Must(t, err)
	return alice
}

func walk(alice *testkit.Player) {
	x := func(s testkit.Snapshot) float64 { return s.Entity("@alice").Pos[0] }
	from := x(alice.See("her avatar", func(s testkit.Snapshot) bool { return s.Entity("@alice").ID != "" }))
	alice.Send(schemas.KindInput, `{"move":[1,0],"hold":10}`)
	alice.See("her walk", func(s testkit.Snapshot) bool { return x(s) > from+1 })
}
