package confine

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	mayRead  = ll.AccessFSReadFile | ll.AccessFSReadDir
	mayWrite = mayRead | ll.AccessFSWriteFile | ll.AccessFSTruncate |
		ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir
)

var (
	// resolverFiles are read again when they change, and are commonly replaced by a rename.
	resolverFiles = []string{"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"}
	// sharedFolders hold what packages publish: time zones, CA roots, MIME tables and GeoIP files.
	sharedFolders = []string{"/usr/share", "/usr/local/share"}
	// processFiles are what the metrics read.
	processFiles = []string{"/proc/self", "/proc/stat"}
)

// landlockVersion is asked first, since the library's best effort on a kernel without it is to do nothing and succeed.
func landlockVersion() (int, error) {
	version, err := ll.LandlockGetABIVersion()
	switch {
	case errors.Is(err, unix.ENOSYS):
		return 0, errors.New("this kernel lacks it")
	case errors.Is(err, unix.EOPNOTSUPP):
		return 0, errors.New("it is not in the kernel's lsm= list")
	case err != nil:
		return 0, fmt.Errorf("the system refuses it: %w", err)
	}
	return version, nil
}

func restrictFiles(p Policy) error {
	version, err := landlockVersion()
	if err != nil {
		return err
	}
	loadLazyState()

	write := landlock.AccessFSSet(mayWrite)
	if version >= 2 { // asking version 1 for this would turn everything off
		write |= ll.AccessFSRefer
	}
	rules := slices.Concat(
		allow(write, p.Write...),
		allow(mayRead, readable(p.Read)...),
		allow(ll.AccessFSReadFile, readable(resolverFiles)...),
		allow(mayRead, sharedFolders...),
		allow(mayRead, pinned(processFiles)...),
	)
	if p.Scratch != "" {
		rules = slices.Concat(rules, allow(write, p.Scratch), allow(ll.AccessFSReadDir|ll.AccessFSRemoveDir, filepath.Dir(p.Scratch)))
	}
	// Ports are the firewall's job: Landlock knows no addresses, and does not see the MPTCP that Go listens with.
	config := landlock.V9
	config.HandledAccessNet = 0
	return config.BestEffort().Restrict(rules...)
}

// loadLazyState reads now what the standard library reads once, on first use,
// from wherever SSL_CERT_FILE, SSL_CERT_DIR and TZ point.
func loadLazyState() {
	_, _ = x509.SystemCertPool() // a failure is kept, and reported by the connection that needs roots
	_ = time.Local.String()
	// The C library's resolver would load NSS modules and call on their daemons.
	net.DefaultResolver.PreferGo = true
}

// allow passes over paths that the process cannot reach anyway.
func allow(access landlock.AccessFSSet, paths ...string) (rules []landlock.Rule) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.PathAccess(access, path).IgnoreIfMissing())
		} else if err == nil {
			rules = append(rules, landlock.PathAccess(access&ll.AccessFSReadFile, path).IgnoreIfMissing())
		}
	}
	return rules
}

// pinned holds paths open for good. A rule is tied to an inode, and /proc makes
// a new one for any path that has left the kernel's cache.
func pinned(paths []string) []string {
	for _, path := range paths {
		_, _ = unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	}
	return paths
}
