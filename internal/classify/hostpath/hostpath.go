// Package hostpath says what a path is worth to an intruder, by its name alone.
package hostpath

import (
	"path"
	"strings"

	"antlion/internal/lists"
)

// Each entry is looked for in a cleaned path that has a slash at both ends.
var (
	secretPaths = strings.Fields(`
		/environ/ /etc/shadow /etc/gshadow /.ssh/ /id_rsa/ /id_dsa/ /id_ecdsa/ /id_ed25519/ .env/ /.env. /.env*
		/.envrc/ /.aws/ /.azure/ /.kube/ /.gnupg/ /.netrc/ /.git-credentials/ /.docker/ /.npmrc/ /.pypirc/ /.pgpass/
		/.my.cnf/ /.s3cfg/ /.boto/ /.htpasswd/ /.vault-token/ /.config/gcloud/ /.config/gh/ /secret/ /secrets/
		/secrets. /.secrets /token/ /stored_tokens/ /credentials/ credentials.json/ /service-account.json/
		/service_account.json/ /keys. _keys. /apikey .pem/ .key/ .p12/ .pfx/ _key/ .tfstate/ /wallet.dat/ _history/
		/etc/ssl/private/ /etc/environment/ /etc/kubernetes/ /app/config.yaml/ /app/config.yml/ /litellm_config.
		/proxy_config. /litellm/config.`)
	publicPaths  = strings.Fields(`.pub/ /authorized_keys /known_hosts/ /.env.example/ /etc/ssl/certs/ /cacert.pem/`)
	startupPaths = strings.Fields(`
		/authorized_keys /etc/cron /spool/cron/ /etc/anacrontab/ /.bashrc/ /.zshrc/ /.zshenv/ /.zprofile/ /.profile/
		/.bash_profile/ /.bash_login/ /.bash_logout/ /.bash_aliases/ /bash.bashrc/ /etc/bashrc/ /etc/profile
		/config.fish/ /systemd/ /rc.local/ /etc/rc.d/ /etc/init.d/ /etc/init/ /ld.so.preload/ /sitecustomize.py/
		/usercustomize.py/ /autostart/ /etc/sudoers /etc/passwd/ /etc/shadow/ /etc/pam.d/ /sshd_config /.ssh/rc/
		/update-motd.d/ /udev/rules.d/ /apt.conf.d/ /.git/hooks/ /LaunchAgents/ /LaunchDaemons/`)
	scratchRoots = strings.Fields(`/tmp/ /var/tmp/ /dev/shm/ /run/lock/`)
	systemRoots  = strings.Fields(`/etc/ /proc/ /sys/ /root/ /home/ /var/ /usr/ /boot/ /run/ /opt/ /app/ /bin/ /sbin/
		/lib/ /srv/ /Users/ /.dockerenv/ /~ /$HOME/ /${HOME}/ /C:/Windows/ /C:/Users/`)
)

// IsSecret reports whether reading name gives an environment, keys or tokens.
func IsSecret(name string) bool {
	p := slashed(name)
	return lists.ContainsAny(p, secretPaths...) && !lists.ContainsAny(p, publicPaths...)
}

// IsStartup reports whether what is written to name runs or grants access later.
func IsStartup(name string) bool {
	p := slashed(name)
	return lists.ContainsAny(p, startupPaths...) || strings.HasSuffix(p, ".pth/") && strings.Contains(p, "-packages/")
}

// IsHost reports whether name is a system, home, secrets or start-up path.
func IsHost(name string) bool {
	return isSystem(name) || IsSecret(name) || IsStartup(name)
}

// IsScratch reports whether name lies where anyone keeps temporary files.
func IsScratch(name string) bool { return lists.HasAnyPrefix(slashed(name), scratchRoots...) }

// IsPrecious reports whether deleting name harms the machine or its data. Intruders
// remove each other's start-up files and their own history, which does neither.
func IsPrecious(name string) bool {
	p := slashed(name)
	if lists.HasAnyPrefix(p, "/etc/passwd/", "/etc/shadow/", "/data/", "/*/") || name == "." {
		return true
	}
	return IsHost(name) && !IsScratch(name) && !IsStartup(name) && !strings.HasSuffix(p, "_history/")
}

// isSystem reports whether name is the root, or lies in a folder of the system or a home.
func isSystem(name string) bool {
	if name == "" || !strings.ContainsAny(name[:1], "/~$") && !lists.HasAnyPrefix(name, "..", "file://", "C:") {
		return false
	}
	p := slashed(name)
	return name == "/" || lists.HasAnyPrefix(p, systemRoots...)
}

func slashed(name string) string {
	name = strings.ReplaceAll(strings.TrimPrefix(name, "file://"), `\`, "/")
	return path.Clean("/"+name) + "/"
}
