package sensor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"antlion/capture/geo"
	"antlion/internal/config"
	"antlion/internal/ops/confine"
)

// reachInterval is how often the operator's files are checked to be within reach.
const reachInterval = 2 * time.Second

// Confine confines the whole process to the files that settings name, if they
// ask for it. Call it once the ports and the store are open, and before serving.
// A scratch folder, if given, is written instead of the data folder.
func Confine(ctx context.Context, settings config.Settings, scratch string, logger *slog.Logger) {
	if !settings.Confine {
		return
	}
	policy := confine.Policy{Scratch: scratch, Read: append(
		geo.Config{Files: settings.GeoIP, DataDir: settings.Data}.Paths(), settings.Baits,
		settings.Console.Cert, settings.Console.Key, settings.Feeds.Cert, settings.Feeds.Key, settings.TLS.Cert, settings.TLS.Key,
		settings.Fleet.Creds, settings.Fleet.NKey, settings.Fleet.Cert, settings.Fleet.Key, settings.Fleet.CA,
	)}
	policy.Read = slices.DeleteFunc(policy.Read, func(path string) bool { return path == "" })
	if scratch == "" {
		policy.Write = []string{settings.Data}
		// SQLite keeps its log beside the real file.
		if database, err := filepath.EvalSymlinks(filepath.Join(settings.Data, "antlion.db")); err == nil {
			policy.Write = append(policy.Write, filepath.Dir(database))
		}
	}
	// Only a folder that exists can be allowed. If it cannot be made, watchReach tells when it appears.
	if settings.Baits != "" && settings.Baits != filepath.Join(settings.Data, "baits") {
		_ = os.MkdirAll(settings.Baits, 0o755)
	}
	status := confine.Apply(policy)
	if !status.Seccomp.On || !status.Landlock.On {
		logger.Warn("running without full confinement", "seccomp", status.Seccomp.String(), "landlock", status.Landlock.String())
	}
	if status.Landlock.On {
		_ = os.Setenv("TMPDIR", cmp.Or(scratch, settings.Data)) // fails only on a NUL, and this folder is open
		go watchReach(ctx, append(policy.Read, "/etc/resolv.conf"), logger)
	}
}

// watchReach warns once of each path that is made or moved beyond what was allowed at the start.
func watchReach(ctx context.Context, paths []string, logger *slog.Logger) {
	for tick := time.Tick(reachInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		paths = slices.DeleteFunc(paths, func(path string) bool {
			barred := isBarred(path)
			if barred {
				logger.Warn("this path is new since the start, so confinement bars it: restart to use it", "path", path)
			}
			return barred
		})
	}
}

// isBarred tells Landlock's refusal from that of a file's permissions, which are all that access(2) looks at.
func isBarred(path string) bool {
	const readable = 4
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		_ = f.Close()
	}
	return errors.Is(err, fs.ErrPermission) && syscall.Access(path, readable) == nil
}
