package e2e

import (
	"bufio"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/internal/testkit/checkout"
	"github.com/hiroba/hiroba/schemas"
	"github.com/hiroba/hiroba/schemas/geom"
)

// debianPython is the one that sees python3-paho-mqtt and python3-cbor2.
const debianPython = "/usr/bin/python3"

func portOf(t *testing.T, url string) string {
	_, port, err := net.SplitHostPort(testkit.HostOf(url))
	testkit.Must(t, err)
	return port
}

// program is a command in the checkout that ends with the test, or when patience does.
func program(t *testing.T, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 4*testkit.Patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = checkout.Root()
	return cmd
}

func outputOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func readProjectFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(checkout.Root(), name))
	testkit.Must(t, err)
	return string(text)
}

func TestTheReadmesLinesShowAnAvatarWalking(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, testkit.Options{})
	lines := regexp.MustCompile(`(?m)^(mosquitto_[ps]ub) ([^|\n]*)(?:\| cut -c -(\d+))?`).FindAllStringSubmatch(readProjectFile(t, "README.md"), -1)
	if len(lines) != 3 {
		t.Fatalf("the README has %d such lines", len(lines))
	}
	shell := func(line []string) *exec.Cmd {
		return program(t, "sh", "-c", "exec "+line[1]+" -p "+portOf(t, server.MQTT)+" "+line[2])
	}
	watcher := shell(lines[0])
	output, err := watcher.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, watcher.Start())
	t.Cleanup(func() { _ = watcher.Wait() }) // It is killed.
	outputOf(t, shell(lines[1]))

	avatar := regexp.MustCompile(`"id":"@alice","pos":(\[.*?\])`)
	width, scanner := int(schemas.Value(lines[0][3]).Number()), bufio.NewScanner(output)
	var start *geom.Vec3
	for scanner.Buffer(nil, 1<<20); scanner.Scan(); {
		found := avatar.FindStringSubmatch(scanner.Text()[:min(width, len(scanner.Text()))])
		if found == nil {
			continue
		}
		var pos geom.Vec3
		testkit.Must(t, schemas.Value(found[1]).Decode(&pos))
		if start == nil {
			start = &pos
			outputOf(t, shell(lines[2]))
		} else if pos[0]-start[0] > 2 && pos[2] == start[2] {
			break
		}
	}
	if start == nil || scanner.Text() == "" {
		t.Fatal("the avatar was not seen to walk")
	}
	query := regexp.MustCompile(`hiroba sql "(.*)"`).FindStringSubmatch(readProjectFile(t, "README.md"))[1]
	testkit.Eventually(t, "SQL to show alice", func() bool { return strings.Contains(server.Run("sql", query), "@alice") })
}

func TestPythonWalksInCBOR(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, testkit.Options{Worlds: []string{"id: lobby\nspawn: {min: [0,0,0], max: [0,0,0]}"}})
	output := outputOf(t, program(t, debianPython, "examples/python/walk.py", portOf(t, server.MQTT)))
	if !regexp.MustCompile(`at \[2(\.0)?, 0(\.0)?, 0(\.0)?\] after input 10\n(.*\n)*said hello`).MatchString(output) {
		t.Fatal(output)
	}
}

func TestAPythonServiceRunsAnNPCAndKeepsCount(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, testkit.Options{Worlds: []string{"id: lobby"}})
	token := testkit.Token(t, auth.Identity{Player: "greeter", Role: schemas.RoleService})
	greeter := program(t, debianPython, "examples/python/greeter.py", token, portOf(t, server.MQTT))
	testkit.Must(t, greeter.Start())
	t.Cleanup(func() { _ = greeter.Wait() }) // It is killed.
	testkit.Eventually(t, "the guide", func() bool {
		return len(testkit.Query[string](server, "SELECT id FROM hiroba.entities WHERE id = 'guide'")) == 1
	})

	alice := server.Player("alice")
	for _, greeting := range []string{"visit number 1.", "visit number 2."} {
		alice.Join("lobby").Await(schemas.KindChat, func(line schemas.Value) bool { return strings.Contains(string(line), greeting) })
		alice.See("the guide beside her", func(s testkit.Snapshot) bool {
			return s.Entity("guide").Pos.Distance(s.Entity("@alice").Pos.Add(geom.Vec3{0, 0, 1.5})) < 0.01
		})
		alice.Do(`{"op":"leave"}`)
	}
}

func TestAfterKill9PlayersAreWithinASecondsWalk(t *testing.T) {
	t.Parallel()
	server := testkit.Spawn(t, testkit.Options{Private: true, Worlds: []string{"id: w\nspawn: {min: [0,0,0], max: [0,0,0]}"}})
	alice := server.Player("alice").Join("w")
	alice.Send(schemas.KindInput, `{"move":[1,0],"hold":200}`)
	alice.See("8 m of walking", func(s testkit.Snapshot) bool { return s.Entity("@alice").Pos[0] > 8 })
	server.Kill()
	<-alice.Disconnected()
	before, _ := alice.Latest()

	server.Start()
	after := server.Player("alice").Join("w").See("her avatar", nil)
	if was, is := before.Entity("@alice").Pos, after.Entity("@alice").Pos; was.Distance(is) > 4 || len(after.Entities) != 1 {
		t.Fatalf("she was at %v, and is at %v among %d entities", was, is, len(after.Entities))
	}
}

func TestSIGTERMSavesEverything(t *testing.T) {
	t.Parallel()
	server := testkit.Spawn(t, testkit.Options{Worlds: []string{"id: w\nspawn: {min: [0,0,0], max: [0,0,0]}"}})
	alice := server.Player("alice").Join("w")
	alice.Send(schemas.KindInput, `{"move":[1,0],"hold":3}`)
	alice.See("the end of her walk", func(s testkit.Snapshot) bool { return s.Entity("@alice").Pos[0] == 0.6 })
	server.Restart()
	if pos := server.Player("alice").Join("w").See("her avatar", nil).Entity("@alice").Pos; pos != (geom.Vec3{0.6, 0, 0}) {
		t.Fatalf("she is at %v", pos)
	}
}
