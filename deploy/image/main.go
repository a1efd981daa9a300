// Command image packs a hiroba binary into a container image, with no container engine. The same
// binary always gives the same image. It is a module of its own, so that programs that import
// Hiroba don't inherit its dependencies.
package main

import (
	"archive/tar"
	"bytes"
	"debug/buildinfo"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// config is the same as the Dockerfile's. The user is a number so that Kubernetes can tell it isn't root.
var config = v1.Config{
	User:         "65532:65532",
	Entrypoint:   []string{"/hiroba"},
	ExposedPorts: map[string]struct{}{"1883/tcp": {}, "8080/tcp": {}},
}

func main() {
	binary := flag.String("binary", "", "hiroba or a game's own binary, built for Linux with CGO_ENABLED=0")
	tag := flag.String("tag", "hiroba:dev", "name of the image")
	out := flag.String("out", "hiroba-image.tar", "archive to write, in the form that docker load reads")
	flag.Parse()
	log.SetFlags(0)
	if err := pack(*binary, *tag, *out); err != nil {
		log.Fatalln("image:", err)
	}
}

func pack(binary, tagText, out string) error {
	tag, err := name.NewTag(tagText)
	if err != nil {
		return fmt.Errorf("-tag: %w", err)
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return fmt.Errorf("-binary: %w", err)
	}
	image, err := imageOf(program)
	if err != nil {
		return fmt.Errorf("%s: %w", binary, err)
	}
	return tarball.WriteToFile(out, tag, image)
}

func imageOf(program []byte) (v1.Image, error) {
	architecture, err := architectureOf(program)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: architecture, Config: config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	layer, err := layerOf(
		file{"etc/", 0o755, nil}, file{"etc/ssl/", 0o755, nil}, file{"etc/ssl/certs/", 0o755, nil},
		file{"etc/ssl/certs/ca-certificates.crt", 0o644, certificateRoots()},
		file{"hiroba", 0o755, program},
	)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// architectureOf refuses a program that could not start in an image that has no C library.
func architectureOf(program []byte) (string, error) {
	build, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return "", err
	}
	settings := map[string]string{}
	for _, setting := range build.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["GOOS"] != "linux" || settings["CGO_ENABLED"] != "0" {
		return "", errors.New("it would not start in the image; build it with GOOS=linux CGO_ENABLED=0")
	}
	return settings["GOARCH"], nil
}

// certificateRoots returns Mozilla's roots, less those that it trusts only under a condition,
// which PEM can't state.
func certificateRoots() (roots []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}

// file is a folder if its path ends in a slash.
type file struct {
	path    string
	mode    int64
	content []byte
}

func layerOf(files ...file) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, f := range files {
		if err := writer.WriteHeader(&tar.Header{Name: f.path, Mode: f.mode, Size: int64(len(f.content))}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}
