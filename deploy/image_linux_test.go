package deploy

import (
	"crypto/x509"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hiroba/hiroba/internal/testkit"
)

// image is a built image, unpacked.
type image struct {
	root   string
	Config struct {
		User       string
		Entrypoint []string
	}
}

// buildImage packs the binary that all tests share, and unpacks the image as an engine would.
func buildImage(t *testing.T) image {
	dir, built := t.TempDir(), image{root: t.TempDir()}
	archive := filepath.Join(dir, "image.tar")
	run(t, exec.Command("go", "run", "-C", "image", ".", "-binary", testkit.Binary(t), "-out", archive))
	run(t, exec.Command("tar", "-C", dir, "-xf", archive))

	var manifest [1]struct {
		Config string
		Layers []string
	}
	testkit.Must(t, json.Unmarshal(read(t, dir, "manifest.json"), &manifest))
	testkit.Must(t, json.Unmarshal(read(t, dir, manifest[0].Config), &built))
	for _, layer := range manifest[0].Layers {
		run(t, exec.Command("tar", "-C", built.root, "-xzf", filepath.Join(dir, layer)))
	}
	return built
}

func TestTheImage(t *testing.T) {
	t.Parallel()
	built := buildImage(t)

	t.Run("has certificate roots and the Dockerfile's user, who is not root", func(t *testing.T) {
		if !x509.NewCertPool().AppendCertsFromPEM(read(t, built.root, "etc/ssl/certs/ca-certificates.crt")) {
			t.Error("there are no roots where Go looks for them")
		}
		if user := built.Config.User; user != "65532:65532" || !strings.Contains(string(read(t, "Dockerfile")), "\nUSER "+user+"\n") {
			t.Errorf("the user is %q", user)
		}
	})
	for _, overlay := range []string{"trial", "managed"} {
		t.Run("serves a player through a rollout of "+overlay, func(t *testing.T) { playThroughRollout(t, built, overlay) })
	}
	t.Run("serves a player as Compose starts it", func(t *testing.T) { playUnderCompose(t, built) })
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	testkit.Must(t, err)
	return content
}
