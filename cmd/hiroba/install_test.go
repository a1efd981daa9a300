package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/internal/testkit/checkout"
)

const module = "github.com/hiroba/hiroba"

func run(t *testing.T, dir string, env []string, program string, args ...string) (stdout string) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, output, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// publish commits the checkout as it is to a repository of its own, and returns the environment in
// which git finds the module there. The date is fixed, so that the same files hit the build cache.
func publish(t *testing.T) (env []string) {
	repository := t.TempDir()
	env = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ALLOW_PROTOCOL=file"}
	for _, who := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, who+"_NAME=test", who+"_EMAIL=test@example.com", who+"_DATE=2026-01-01T00:00:00Z")
	}
	run(t, repository, env, "git", "init", "--bare", "--initial-branch=main")
	run(t, checkout.Root(), env, "git", "--git-dir", repository, "--work-tree=.", "add", "--all")
	run(t, checkout.Root(), env, "git", "--git-dir", repository, "--work-tree=.", "commit", "--message=Publish")
	return append(env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
}

func TestGoInstallGivesAServerWithTheLobby(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	// The machine's module cache serves the dependencies, and is not left holding this made-up version.
	proxies := "file://" + run(t, home, nil, "go", "env", "GOMODCACHE") + "/cache/download," + run(t, home, nil, "go", "env", "GOPROXY")
	env := append(publish(t), "GOPROXY="+proxies, "GONOPROXY="+module, "GOSUMDB=off", "CGO_ENABLED=0",
		"GOMODCACHE="+filepath.Join(home, "modules"), "GOBIN="+home)
	run(t, home, env, "go", "install", "-trimpath", "-modcacherw", module+"/cmd/hiroba@latest")

	binary, env := filepath.Join(home, "hiroba"), []string{"XDG_DATA_HOME=" + home + "/share"}
	testkit.Contains(t, run(t, home, nil, binary, "version"), "hiroba v0.0.0-20260101")
	s := testkit.Spawn(t, testkit.Options{Binary: binary, Args: []string{"--data", home + "/share/hiroba"}})
	alice, err := s.Login("alice", run(t, t.TempDir(), env, binary, "token", "alice"))
	testkit.Must(t, err)
	alice.Join("lobby").See("the ball", func(now testkit.Snapshot) bool { return now.Entity("ball").ID != "" })
	testkit.Contains(t, s.Request(http.MethodGet, "/", "", "").Body, "built without the browser world", "make build")
}

func TestTheArchiveServesThePage(t *testing.T) {
	t.Parallel()
	dist, elsewhere, name := t.TempDir(), t.TempDir(), "hiroba-"+runtime.GOOS+"-"+runtime.GOARCH
	run(t, checkout.Root(), nil, "make", "dist", "DIST="+dist)
	run(t, elsewhere, nil, "tar", "-xzf", filepath.Join(dist, name+".tar.gz"))

	s := testkit.Spawn(t, testkit.Options{Binary: filepath.Join(elsewhere, name, "hiroba")})
	assets := regexp.MustCompile(`assets/[^"]+`).FindAllString(s.Request(http.MethodGet, "/", "", "").Body, -1)
	testkit.Contains(t, strings.Join(assets, " "), ".js", ".css")
	for _, asset := range assets {
		if response := s.Request(http.MethodGet, "/"+asset, "", ""); response.Status != http.StatusOK {
			t.Errorf("/%s gave %d", asset, response.Status)
		}
	}
}
