package postgres

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The home folder, inside the data folder, belongs to the user that the server runs as.
const (
	homeFolder    = "postgres"
	clusterFolder = "cluster"
	passwordFile  = "password"
	superuser     = "hiroba"
)

// cluster is one data folder's Postgres, and the right to run it.
type cluster struct {
	Options
	bin string
	// lock is inherited by the server, so whoever gets it next knows that all of the server has gone.
	lock    *os.File
	account *account
}

// run starts the server and keeps it up until Stop. It takes the lock over.
func run(ctx context.Context, options Options, lock *os.File) (*Server, error) {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	c := &cluster{Options: options, lock: lock}
	url, first, err := c.open(ctx)
	if err != nil {
		_ = lock.Close()
		return nil, fmt.Errorf("can't start the private Postgres (--database-url names one of your own): %w", err)
	}
	lifetime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		defer lock.Close()
		c.supervise(lifetime, first, url)
	})
	return &Server{URL: url, stop: func() { cancel(); supervisor.Wait() }}, nil
}

func (c *cluster) open(ctx context.Context) (url string, server *process, err error) {
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return "", nil, err
	}
	version, _ := os.ReadFile(c.path(clusterFolder, "PG_VERSION")) // A new folder takes any version.
	if c.bin, err = findBinaries(ctx, c.Options, strings.TrimSpace(string(version))); err != nil {
		return "", nil, err
	}
	if c.account, err = prepareHome(c.path()); err != nil {
		return "", nil, err
	}
	if !Exists(c.Dir) {
		if err := c.initialise(); err != nil {
			return "", nil, err
		}
	}
	// With the lock held this can only be a dead server's, whose number may be another process's by now.
	_ = os.Remove(c.path(clusterFolder, "postmaster.pid"))
	return c.listen(ctx)
}

func (c *cluster) path(names ...string) string {
	return filepath.Join(c.Dir, homeFolder, filepath.Join(names...))
}

func (c *cluster) logFile() string { return filepath.Join(c.Dir, "postgres.log") }

// initialise builds the cluster under another name, so that an interruption leaves no half of one.
func (c *cluster) initialise() error {
	const draft = clusterFolder + ".new"
	if err := os.RemoveAll(c.path(draft)); err != nil {
		return err
	}
	if err := os.WriteFile(c.path(passwordFile), []byte(rand.Text()), 0o600); err != nil {
		return err
	}
	if err := c.account.own(c.path(passwordFile)); err != nil {
		return err
	}
	args := []string{
		"--pgdata", c.account.reach(draft), "--pwfile", c.account.reach(passwordFile),
		"--username", superuser, "--auth", "scram-sha-256", "--encoding", "UTF8", "--no-locale",
	}
	if c.Disposable {
		args = append(args, "--no-sync")
	}
	initdb, err := c.spawn("initdb", args...)
	if err != nil {
		return err
	}
	if <-initdb.done; initdb.err != nil {
		return c.failure("initdb", initdb.err)
	}
	return os.Rename(c.path(draft), c.path(clusterFolder))
}

// listen starts the server on its port. A free port can be taken before the server binds it, so
// a few are tried.
func (c *cluster) listen(ctx context.Context) (url string, server *process, err error) {
	password, err := os.ReadFile(c.path(passwordFile))
	if err != nil {
		return "", nil, err
	}
	anyPort := c.Port == 0
	for range 3 {
		if anyPort {
			if c.Port, err = freePort(); err != nil {
				break
			}
		}
		url = fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/postgres?sslmode=disable", superuser, password, c.Port)
		if server, err = c.serve(ctx, url); err == nil || ctx.Err() != nil {
			break
		}
	}
	return url, server, err
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// serve starts the server and waits until it answers, which after a crash means until it has recovered.
func (c *cluster) serve(ctx context.Context, url string) (*process, error) {
	args := []string{
		"-D", c.account.reach(clusterFolder), "-p", strconv.Itoa(c.Port),
		"--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--timezone=UTC", "--log_checkpoints=off",
	}
	if c.Disposable {
		args = append(args, "--fsync=off", "--full_page_writes=off", "--max_connections=300", "--max_wal_size=128MB")
	}
	server, err := c.spawn("postgres", args...)
	if err != nil {
		return nil, err
	}
	for {
		attempt, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := ping(attempt, url)
		cancel()
		if err == nil {
			return server, nil
		}
		if !isStarting(err) && ctx.Err() == nil {
			server.stop()
			return nil, fmt.Errorf("the login to it failed; check %s, and any PG* environment variables: %w", c.path(passwordFile), err)
		}
		select {
		case <-server.done:
			return nil, c.failure("postgres", server.err)
		case <-ctx.Done():
			server.stop()
			return nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// supervise starts the server again on the same port whenever it dies, and stops it when ctx ends.
func (c *cluster) supervise(ctx context.Context, server *process, url string) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			continue
		case <-server.done:
		}
		c.Logger.Error("the private Postgres is down; starting it again", "log", c.logFile())
		if next, err := c.serve(ctx, url); err == nil {
			server = next
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	server.stop()
}

// process is a running program of Postgres's. Once done is closed, err says how it ended.
type process struct {
	done      chan struct{}
	err       error
	interrupt func()
}

func (p *process) stop() {
	p.interrupt()
	<-p.done
}

func (c *cluster) spawn(program string, args ...string) (*process, error) {
	log, err := c.openLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(filepath.Join(c.bin, program), args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = withoutSettings(os.Environ())
	interrupt, err := c.startTethered(cmd)
	if err != nil {
		return nil, fmt.Errorf("can't run %s: %w", cmd.Path, err)
	}
	p := &process{done: make(chan struct{}), interrupt: sync.OnceFunc(interrupt)}
	go func() {
		p.err = cmd.Wait()
		p.interrupt()
		close(p.done)
	}()
	return p, nil
}

// openLog keeps the log of the program before, which says why it had to be started again.
func (c *cluster) openLog() (*os.File, error) {
	_ = os.Rename(c.logFile(), c.logFile()+".old") // There is none at first.
	return os.OpenFile(c.logFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

// withoutSettings drops our secrets, and variables that were meant for another Postgres.
func withoutSettings(environment []string) (kept []string) {
	for _, variable := range environment {
		if !strings.HasPrefix(variable, "PG") && !strings.HasPrefix(variable, "HIROBA_") {
			kept = append(kept, variable)
		}
	}
	return append(kept, "LC_ALL=C")
}

// failure quotes the end of the log, where Postgres says what is wrong.
func (c *cluster) failure(program string, exit error) error {
	const quoted = 1000
	if exit == nil {
		exit = errors.New("it stopped")
	}
	log, _ := os.ReadFile(c.logFile()) // The exit status must do without it.
	return fmt.Errorf("%s: %w; %s ends:\n%s", program, exit, c.logFile(), bytes.TrimSpace(log[max(0, len(log)-quoted):]))
}
