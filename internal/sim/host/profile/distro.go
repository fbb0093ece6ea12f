package profile

import (
	"fmt"
	"io/fs"
	"strings"
	"time"

	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

// StandardPath is Debian's PATH for root.
const StandardPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// addSkeleton adds the folders that every distribution has.
func (b *Builder) addSkeleton() {
	b.Folders(0o755, `/ /etc /etc/profile.d /etc/ssl/certs /home /opt /run /usr/bin /usr/lib /usr/local/bin /usr/local/lib
		/usr/share /var/cache /var/lib /var/log /var/mail /var/spool`)
	b.Folders(0o700, "/root")
	b.Folders(fs.ModeSticky|0o777, "/tmp /var/tmp /run/lock")
	b.Link("/var/run", "/run")
	b.Link("/etc/os-release", "../usr/lib/os-release")
	b.File("/etc/profile", 0o644, "export PATH=\""+StandardPath+"\"\n\nfor script in /etc/profile.d/*.sh; do\n"+
		"  [ -r \"$script\" ] && . \"$script\"\ndone\nunset script\n")
	b.File("/etc/shells", 0o644, "# /etc/shells: valid login shells\n/bin/sh\n/bin/bash\n")
	b.File("/etc/nsswitch.conf", 0o644, "passwd:         files\ngroup:          files\nshadow:         files\n\n"+
		"hosts:          files dns\n")
}

// addAccounts writes passwd, shadow and group. groups is a list of name:gid:members.
func (b *Builder) addAccounts(passwd, groups string) {
	if u := b.User; u.UID != 0 {
		passwd += fmt.Sprintf("%s:x:%d:%d::%s:%s\n", u.Name, u.UID, u.GID, u.Home, u.Shell)
		groups += fmt.Sprintf(" %s:%d:", u.Name, u.GID)
	}
	var shadow, group strings.Builder
	for line := range strings.Lines(passwd) {
		name, _, _ := strings.Cut(line, ":")
		fmt.Fprintf(&shadow, "%s:*:%d:0:99999:7:::\n", name, b.modified.Unix()/(24*3600))
	}
	for entry := range strings.FieldsSeq(groups) {
		group.WriteString(strings.Replace(entry, ":", ":x:", 1) + "\n")
	}
	b.File("/etc/passwd", 0o644, passwd)
	b.File("/etc/group", 0o644, group.String())
	b.File("/etc/shadow", 0o640, shadow.String())
}

const (
	debianPasswd = `root:x:0:0:root:/root:/bin/bash
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
bin:x:2:2:bin:/bin:/usr/sbin/nologin
sys:x:3:3:sys:/dev:/usr/sbin/nologin
sync:x:4:65534:sync:/bin:/bin/sync
games:x:5:60:games:/usr/games:/usr/sbin/nologin
man:x:6:12:man:/var/cache/man:/usr/sbin/nologin
lp:x:7:7:lp:/var/spool/lpd:/usr/sbin/nologin
mail:x:8:8:mail:/var/mail:/usr/sbin/nologin
news:x:9:9:news:/var/spool/news:/usr/sbin/nologin
uucp:x:10:10:uucp:/var/spool/uucp:/usr/sbin/nologin
proxy:x:13:13:proxy:/bin:/usr/sbin/nologin
www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin
backup:x:34:34:backup:/var/backups:/usr/sbin/nologin
list:x:38:38:Mailing List Manager:/var/list:/usr/sbin/nologin
irc:x:39:39:ircd:/run/ircd:/usr/sbin/nologin
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
_apt:x:100:65534::/nonexistent:/usr/sbin/nologin
`
	debianGroups = `root:0: daemon:1: bin:2: sys:3: adm:4: tty:5: disk:6: lp:7: mail:8: news:9: uucp:10: man:12: proxy:13: kmem:15:
		dialout:20: fax:21: voice:22: cdrom:24: floppy:25: tape:26: sudo:27: audio:29: dip:30: www-data:33: backup:34: operator:37:
		list:38: irc:39: src:40: shadow:42: utmp:43: video:44: sasl:45: plugdev:46: staff:50: games:60: users:100: nogroup:65534:`
	debianOSRelease = `PRETTY_NAME="Debian GNU/Linux %[1]d (%[2]s)"
NAME="Debian GNU/Linux"
VERSION_ID="%[1]d"
VERSION="%[1]d (%[2]s)"
VERSION_CODENAME=%[2]s
ID=debian
HOME_URL="https://www.debian.org/"
SUPPORT_URL="https://www.debian.org/support"
BUG_REPORT_URL="https://bugs.debian.org/"
`
)

// A DebianRelease is a base for [Builder.Debian].
type DebianRelease struct {
	major          int
	codename, libc string
	// mergedUsr says that /bin, /sbin and /lib are links into /usr.
	mergedUsr bool
}

// Debian 11 and 12.
var (
	Bullseye = DebianRelease{major: 11, codename: "bullseye", libc: "2.31"}
	Bookworm = DebianRelease{major: 12, codename: "bookworm", libc: "2.36", mergedUsr: true}
)

// Debian lays down the official Python image's base, with procps.
func (b *Builder) Debian(release DebianRelease, minor int) {
	b.Layer(2025, time.May, 20)
	b.addSkeleton()
	b.Folders(0o755, "/boot /media /mnt /srv /etc/apt /etc/cron.d /etc/cron.daily /usr/include /usr/local/sbin "+
		"/usr/src /var/backups /var/lib/dpkg")
	bin := "/bin"
	for _, folder := range []string{"bin", "sbin", "lib", "lib64"} {
		if release.mergedUsr {
			bin = "/usr/bin"
			b.Folders(0o755, "/usr/"+folder)
			b.Link("/"+folder, "usr/"+folder)
		} else {
			b.Folders(0o755, "/"+folder)
		}
	}
	b.Programs(bin, coreBin+" bash dash dir findmnt kill lsblk ps vdir")
	b.Link(bin+"/sh", "dash")
	b.Programs("/usr/bin", strings.Join([]string{coreUsrBin, glibcPrograms, debianPrograms, procpsPrograms}, " "))
	b.Programs("/usr/sbin", "adduser chpasswd groupadd nologin service useradd userdel usermod")
	b.System.Libc = release.libc

	b.addAccounts(debianPasswd, debianGroups)
	b.File("/usr/lib/os-release", 0o644, fmt.Sprintf(debianOSRelease, release.major, release.codename))
	b.File("/etc/debian_version", 0o644, fmt.Sprintf("%d.11\n", release.major))
	b.File("/etc/issue", 0o644, fmt.Sprintf("Debian GNU/Linux %d \\n \\l\n\n", release.major))
	b.File("/etc/timezone", 0o644, "Etc/UTC\n")
	b.File("/etc/fstab", 0o644, "# UNCONFIGURED FSTAB FOR BASE SYSTEM\n")
	b.File("/etc/bash.bashrc", 0o644, "[ -z \"$PS1\" ] && return\n\nshopt -s checkwinsize\nPS1='\\u@\\h:\\w\\$ '\n")
	b.AddStartupFiles("/root")
	b.Setenv("PATH=/usr/local/bin:" + StandardPath + "\nHOSTNAME=" + b.Name + "\nLANG=C.UTF-8\n" +
		"PYTHON_VERSION=" + python.ReleaseOf(minor).String())
	b.Layer(2025, time.June, 4)
}

// AddStartupFiles gives a home folder its .bashrc and .profile.
func (b *Builder) AddStartupFiles(home string) {
	b.File(home+"/.bashrc", 0o644, "# ~/.bashrc: read by interactive shells.\n\n# umask 022\n# alias ll='ls -l'\n")
	b.File(home+"/.profile", 0o644, "# ~/.profile: read by login shells.\n\n"+
		"if [ \"$BASH\" ] && [ -f ~/.bashrc ]; then\n  . ~/.bashrc\nfi\n")
}

const (
	wolfiPasswd = `root:x:0:0:root:/root:/bin/ash
bin:x:1:1:bin:/bin:/sbin/nologin
daemon:x:2:2:daemon:/sbin:/sbin/nologin
adm:x:3:4:adm:/var/adm:/sbin/nologin
lp:x:4:7:lp:/var/spool/lpd:/sbin/nologin
sync:x:5:0:sync:/sbin:/bin/sync
shutdown:x:6:0:shutdown:/sbin:/sbin/shutdown
halt:x:7:0:halt:/sbin:/sbin/halt
mail:x:8:12:mail:/var/mail:/sbin/nologin
operator:x:11:0:operator:/root:/sbin/nologin
cron:x:16:16:cron:/var/spool/cron:/sbin/nologin
nobody:x:65534:65534:nobody:/:/sbin/nologin
nonroot:x:65532:65532:Account created by apko:/home/nonroot:/bin/sh
`
	wolfiGroups = `root:0:root bin:1:root,bin,daemon daemon:2:root,bin,daemon sys:3:root,bin,adm adm:4:root,adm,daemon tty:5:
		disk:6:root,adm lp:7:lp wheel:10:root floppy:11:root mail:12:mail cron:16:cron dialout:20:root tape:26:root video:27:root
		users:100: nogroup:65533: nobody:65534: nonroot:65532:`
)

// Wolfi lays down Wolfi's base image, whose tools are BusyBox.
func (b *Builder) Wolfi() {
	b.Layer(2026, time.March, 9)
	b.BusyBox, b.User.Shell, b.System.Libc = true, "/bin/ash", "2.43"
	b.addSkeleton()
	b.Folders(0o755, "/etc/apk /etc/crontabs /home/nonroot /var/spool/cron/crontabs")
	for _, l := range [][2]string{{"/bin", "usr/bin"}, {"/sbin", "usr/bin"}, {"/usr/sbin", "bin"}, {"/lib", "usr/lib"}, {"/lib64", "usr/lib"}} {
		b.Link(l[0], l[1])
	}
	b.Programs("/usr/bin", "apk busybox "+glibcPrograms)
	for name := range strings.FieldsSeq(strings.Join([]string{"sh", coreBin, coreUsrBin, busyBoxPrograms}, " ")) {
		b.Link("/usr/bin/"+name, "busybox")
	}
	b.addAccounts(wolfiPasswd, wolfiGroups)
	for entry := range strings.FieldsSeq(wolfiGroups) {
		var g host.Group
		if _, err := fmt.Sscanf(strings.ReplaceAll(entry, ":", " "), "%s %d root", &g.Name, &g.GID); err == nil && g.GID != 0 {
			b.System.Groups = append(b.System.Groups, g)
		}
	}
	b.File("/usr/lib/os-release", 0o644, "ID=wolfi\nNAME=\"Wolfi\"\nPRETTY_NAME=\"Wolfi\"\nVERSION_ID=\"20230201\"\n"+
		"HOME_URL=\"https://wolfi.dev\"\n")
	b.Setenv("PATH=/usr/local/sbin:/usr/local/bin:/usr/bin:/usr/sbin:/sbin:/bin\nHOSTNAME=" + b.Name)
}

// addRuntimeFiles adds what Docker makes when it starts a container.
func (b *Builder) addRuntimeFiles() {
	b.modified, b.Owner = time.Time{}, 0
	b.Setenv("HOME=" + b.User.Home)
	b.File("/.dockerenv", 0o755, "")
	b.File("/etc/hostname", 0o644, b.Name+"\n")
	b.File("/etc/hosts", 0o644, "127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n"+
		"fe00::0\tip6-localnet\n"+
		"ff00::0\tip6-mcastprefix\nff02::1\tip6-allnodes\n"+
		"ff02::2\tip6-allrouters\n"+b.System.Network.Address.String()+"\t"+b.Name+"\n")
	b.File("/etc/resolv.conf", 0o644, "nameserver 127.0.0.11\noptions edns0 trust-ad ndots:0\n")
	b.Link("/etc/mtab", "/proc/mounts")

	b.Folders(0o755, "/dev/pts")
	b.Folders(fs.ModeSticky|0o777, "/dev/shm /dev/mqueue")
	b.Folders(0o555, "/sys /sys/fs/cgroup")
	b.File("/sys/class/net/eth0/address", 0o444, b.System.Network.Address.MAC()+"\n")
	b.File("/sys/class/net/lo/address", 0o444, "00:00:00:00:00:00\n")
	b.addDevices()
}

func (b *Builder) addDevices() {
	// deviceSize is how much a reader gets from a device that never ends.
	const device, deviceSize = fs.ModeDevice | fs.ModeCharDevice | 0o666, 4096
	for name := range strings.FieldsSeq("null full tty ptmx stdin stdout stderr") {
		b.add("/dev/"+name, host.File{Mode: device})
	}
	b.add("/dev/zero", host.File{Mode: device, Data: make([]byte, deviceSize)})
	for _, name := range []string{"/dev/random", "/dev/urandom"} {
		b.add(name, host.File{Mode: device, Generate: func(h *host.Host) []byte { return noise(h, deviceSize) }})
	}
}
