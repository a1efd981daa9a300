package deploy

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hiroba/hiroba/internal/testkit"
)

// pod is the image's binary, started as its manifest says. It has no network or mounts of its own,
// so the ports, paths and names in its arguments are exchanged for ones on this machine.
type pod struct {
	*process
	// addresses stand for the container's ports, by number.
	addresses map[int]string
	// ports are the numbers by name.
	ports map[string]int
}

// launch exchanges "=:PORT" for a free port on loopback, and then each pair of standIns, in the
// arguments. The environment is only what is given.
func (i image) launch(t *testing.T, args, env []string, ports map[string]int, standIns ...string) *pod {
	p := &pod{addresses: map[int]string{}, ports: ports}
	for _, number := range ports {
		p.addresses[number] = fmt.Sprint("127.0.0.1:", reservePort(t))
		standIns = append(standIns, fmt.Sprint("=:", number), "="+p.addresses[number])
	}
	cmd := exec.Command(filepath.Join(i.root, i.Config.Entrypoint[0]), i.Config.Entrypoint[1:]...)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, strings.NewReplacer(standIns...).Replace(arg))
	}
	// Pods here share one loopback, so they can't all have the default of --http.
	cmd.Dir, cmd.Env = t.TempDir(), append([]string{"HIROBA_HTTP=127.0.0.1:0"}, env...)
	t.Cleanup(func() {
		if written, _ := os.ReadDir(cmd.Dir); len(written) > 0 {
			t.Errorf("%s wrote %v, and its file system is to be read-only", args[0], written)
		}
	})
	p.process = start(t, cmd)
	return p
}

func (p *pod) address(port string) string { return p.addresses[p.ports[port]] }

// get returns the status of a request to a named port, or 0 if nothing answers.
func (p *pod) get(port, path string) (status int) {
	response, err := http.Get("http://" + p.address(port) + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (p *pod) awaitOK(t *testing.T, port, path string) {
	t.Helper()
	p.await(t, path+" on the port "+port, func() bool { return p.get(port, path) == http.StatusOK })
}

// kubelet stands in for the real one.
type kubelet struct {
	image     image
	manifests manifests
	secrets   map[reference]string
}

// start runs a Deployment's pod until it passes its probes.
func (k *kubelet) start(t *testing.T, deployment string, standIns ...string) *pod {
	spec := k.manifests.find(t, "Deployment", deployment).Spec.Template.Spec
	c, ports := spec.Containers[0], map[string]int{}
	for _, port := range c.Ports {
		ports[port.Name] = port.Number
	}
	volumes := k.volumes(t, spec)
	for _, mount := range c.VolumeMounts {
		standIns = append(standIns, "="+mount.MountPath, "="+volumes[mount.Name])
	}
	p := k.image.launch(t, c.Args, k.environment(t, c), ports, standIns...)
	for _, probe := range []probe{c.Liveness, c.Readiness} {
		p.awaitOK(t, probe.HTTPGet.Port, probe.HTTPGet.Path)
	}
	return p
}

func (k *kubelet) environment(t *testing.T, c container) (env []string) {
	for _, source := range c.EnvFrom {
		for name, value := range k.manifests.find(t, "ConfigMap", source.ConfigMapRef.Name).Data {
			env = append(env, name+"="+value)
		}
	}
	for _, variable := range c.Env {
		env = append(env, variable.Name+"="+variable.Value+k.secrets[variable.ValueFrom.SecretKeyRef])
	}
	return env
}

// volumes lays each ConfigMap out as a kubelet does, with links into a hidden folder.
func (k *kubelet) volumes(t *testing.T, spec podSpec) (dirs map[string]string) {
	dirs = map[string]string{}
	for _, volume := range spec.Volumes {
		dir := t.TempDir()
		testkit.Must(t, os.Mkdir(filepath.Join(dir, "..data"), 0o700))
		for name, content := range k.manifests.find(t, "ConfigMap", volume.ConfigMap.Name).Data {
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "..data", name), []byte(content), 0o400))
			testkit.Must(t, os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)))
		}
		dirs[volume.Name] = dir
	}
	return dirs
}

// headless returns the stand-ins for a headless Service in front of one pod.
func (k *kubelet) headless(t *testing.T, name string, target *pod) (standIns []string) {
	service := k.manifests.find(t, "Service", name).Spec
	if service.ClusterIP != "None" {
		t.Fatalf("the Service %s would hide its pods behind one address", name)
	}
	for _, port := range service.Ports {
		standIns = append(standIns, fmt.Sprint("//", name, ":", port.Port), "//"+target.address(port.TargetPort))
	}
	return standIns
}
