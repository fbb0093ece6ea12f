package shell

import (
	"strconv"
	"strings"

	"antlion/internal/sim/effect"
)

const crontabFolder = "/var/spool/cron/crontabs"

// runKill reports its targets and appears to succeed. Nothing ends.
func runKill(p *process) {
	targets, probing := 0, false
	for i := 0; i < len(p.args); i++ {
		switch arg := p.args[i]; {
		case arg == "-s" || arg == "-u" || arg == "--signal":
			i++
		case strings.HasPrefix(arg, "-") && (i == 0 || p.name != "kill" || arg == "--"):
			probing = probing || arg == "-0"
		default:
			targets++
			if _, err := strconv.Atoi(strings.TrimPrefix(arg, "%")); err != nil && p.name == "kill" {
				p.failWith(byDialect(p.sh, 2, 1, 1), byDialect(p.sh, "Illegal number: %s", "invalid number '%s'", "%s: arguments must be process or job IDs"), arg)
			} else if !probing {
				p.cause(effect.Kill, arg)
			}
		}
	}
	if targets == 0 {
		p.failWith(2, "no process specified")
	}
}

var runCrontab = withOptions("l r e u=", func(p *process, o options) {
	user := p.Host.User.Name
	table := crontabFolder + "/" + user
	p.Host.User.UID = 0 // the real one is setuid
	var err error
	switch {
	case o.has("l"):
		var data []byte
		data, err = p.readFile(table)
		p.stdout.add(data)
	case o.has("r"):
		p.cause(effect.DeleteFile, table)
		err = p.Host.Remove(p.lookup(table))
	case o.has("e"):
		p.fail("no changes made to crontab")
	default:
		p.Host.User.UID = p.sh.Host.User.UID
		p.eachInput(o.operands, func(_ string, data []byte) { p.installCrontab(table, data) })
	}
	if err != nil && p.Host.BusyBox {
		p.fail("can't open '%s': %v", user, err)
	} else if err != nil {
		p.failBare(1, "no crontab for "+user+"\n")
	}
})

func (p *process) installCrontab(table string, data []byte) {
	p.Host.User.UID = 0
	for _, folder := range []string{"/var", "/var/spool", "/var/spool/cron", crontabFolder} {
		_ = p.Host.Mkdir(p.lookup(folder), 0o755) // if one is still missing, the write says so
	}
	if err := p.writeFile(table, data); err != nil {
		p.fail("%s: %v", table, err)
	}
	p.Host.User.UID = p.sh.Host.User.UID
}
