// Package postgres runs a private Postgres in a data folder, for those who bring no database of
// their own. It owns the server's files and process; what is in the database is the store's affair.
//
// The server listens on loopback behind a random password that only the folder's owner can read,
// and it ends with the process that started it, however that ends.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Options say where and how to run the server.
type Options struct {
	// Dir is the data folder. It is made if it is missing.
	Dir string
	// Bin is the folder that holds initdb and postgres. Without it, they are looked for and else downloaded.
	Bin string
	// Mirror replaces the address that downloads come from.
	Mirror string
	// Port is a free one if zero.
	Port int
	// Disposable trades safety against a power cut for speed, as tests do.
	Disposable bool
	Logger     *slog.Logger
}

// ErrInUse means that another process runs the folder's server.
var ErrInUse = errors.New("another hiroba is using this data folder")

const (
	// handoverWait is how long a server that is stopping, or that a short command runs, is waited for.
	handoverWait = time.Minute
	pollInterval = 10 * time.Millisecond
)

// Server is a running private Postgres.
type Server struct {
	// URL connects as its superuser.
	URL  string
	stop func()
}

// Stop shuts the server down and waits for that. It leaves another process's server running.
func (s *Server) Stop() { s.stop() }

// Start runs the folder's server for a long time, restarts it if it dies, and lets Borrow find it.
// It fails with ErrInUse if another process has done the same.
func Start(ctx context.Context, options Options) (*Server, error) {
	lock, running, err := claim(ctx, options.Dir)
	if err != nil {
		return nil, err
	}
	if running != "" {
		return nil, fmt.Errorf("%s: %w; stop it, or give this one another --data", options.Dir, ErrInUse)
	}
	server, err := run(ctx, options, lock)
	if err != nil {
		return nil, err
	}
	withdraw, err := announce(ctx, options.Dir, server.URL)
	if err != nil {
		server.Stop()
		return nil, err
	}
	return &Server{URL: server.URL, stop: sync.OnceFunc(func() { withdraw(); server.Stop() })}, nil
}

// Borrow returns the server that another process has started in the folder or, if there is none,
// runs it until Stop.
func Borrow(ctx context.Context, options Options) (*Server, error) {
	lock, running, err := claim(ctx, options.Dir)
	if err != nil {
		return nil, err
	}
	if running != "" {
		return &Server{URL: running, stop: func() {}}, nil
	}
	return run(ctx, options, lock)
}

// Exists reports whether a server has ever run in the folder.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, homeFolder, clusterFolder))
	return err == nil
}

func urlFile(dir string) string   { return filepath.Join(dir, "postgres.url") }
func ownerFile(dir string) string { return filepath.Join(dir, "serve.lock") }

func isLocked(path string) bool {
	lock, err := tryLock(path)
	if lock != nil {
		_ = lock.Close()
	}
	return lock == nil && err == nil
}

// announce lets other processes find the server, until the returned function is called.
func announce(ctx context.Context, dir, url string) (withdraw func(), err error) {
	var owner *os.File
	for owner == nil && err == nil { // Only a passing isLocked can hold it.
		if owner, err = tryLock(ownerFile(dir)); owner == nil && err == nil {
			err = pause(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	withdraw = func() {
		_ = os.Remove(urlFile(dir)) // The next claim removes it otherwise.
		_ = owner.Close()
	}
	if err := os.WriteFile(urlFile(dir), []byte(url), 0o600); err != nil {
		withdraw()
		return nil, err
	}
	return withdraw, nil
}

// claim waits for either the folder's lock or the URL of a server that Start runs there.
func claim(ctx context.Context, dir string) (lock *os.File, running string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, "", fmt.Errorf("can't make the data folder; choose another with --data: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, handoverWait, fmt.Errorf("%s: %w", dir, ErrInUse))
	defer cancel()
	for {
		if lock, err = tryLock(filepath.Join(dir, "postgres.lock")); err != nil {
			return nil, "", fmt.Errorf("can't lock the data folder; choose another with --data: %w", err)
		}
		if lock != nil {
			_ = os.Remove(urlFile(dir)) // There is none, unless a crash left it.
			return lock, "", nil
		}
		if running = runningURL(dir); running != "" {
			return nil, running, nil
		}
		if err := pause(ctx); err != nil {
			return nil, "", err
		}
	}
}

// runningURL returns the URL that Start left, if the process that called Start still lives. The
// server itself is no witness: it answers for a moment after its parent has been killed.
func runningURL(dir string) string {
	url, err := os.ReadFile(urlFile(dir))
	if err != nil || !isLocked(ownerFile(dir)) {
		return ""
	}
	return string(url)
}

func ping(ctx context.Context, url string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// isStarting tells the failures of ping that pass by themselves from those that waiting won't mend.
func isStarting(err error) bool {
	const cannotConnectNow = "57P03"
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		return refusal.Code == cannotConnectNow
	}
	_, unreachable := errors.AsType[*net.OpError](err)
	return unreachable || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pollInterval):
		return nil
	}
}
