package world

import (
	"math"
	"strconv"
	"strings"

	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
)

// packageSteps is the price of looking through the installed packages.
const packageSteps = 400

func (w *world) fillUUID(m *python.Module) {
	*m = *stdlib.Load(w.Interp, m.Name)
	node, _ := strconv.ParseInt(strings.ReplaceAll(w.Host.System.Network.Address.MAC(), ":", ""), 16, 64)
	w.define(m, functions{"getnode": w.identify(m, python.Int(node))})
}

func hundredths(x float64) value { return python.Float(math.Round(100*x) / 100) }

func (w *world) loadAverage(call) value {
	load := w.Host.Load()
	return w.fact("os.getloadavg()", w.NewTuple(hundredths(load[0]), hundredths(load[1]), hundredths(load[2])))
}

func (w *world) times(call) value {
	const userShare = 0.87
	var used float64
	for _, p := range w.Host.System.Processes {
		if p.PID == w.Host.PID {
			used = w.Host.CPUTime(p).Seconds()
		}
	}
	return w.fact("os.times()", w.record("posix.times_result", "user system children_user children_system elapsed",
		hundredths(used*userShare), hundredths(used*(1-userShare)), python.Float(0), python.Float(0), hundredths(w.Host.Uptime().Seconds())))
}

func (w *world) mountArg(c call) host.Mount {
	name := w.pathArg(c, 0, "path")
	_, err := w.Host.Stat(name)
	w.check(err, name)
	at, _ := w.Host.Resolve(name)
	return w.Host.MountOf(at)
}

func (w *world) statvfs(c call) value {
	const blockSize, blocksPerInode, relatime, maxName = 4096, 4, 4096, 255
	m := w.mountArg(c)
	blocks, free := python.Int(m.Size<<10/blockSize), python.Int((m.Size-m.Used)<<10/blockSize)
	return w.fact("os.statvfs()", w.record("os.statvfs_result", "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree f_favail f_flag f_namemax",
		python.Int(blockSize), python.Int(blockSize), blocks, free, free,
		blocks/blocksPerInode, free/blocksPerInode, free/blocksPerInode, python.Int(relatime), python.Int(maxName)))
}

func (w *world) diskUsage(c call) value {
	m := w.mountArg(c)
	total, used := python.Int(m.Size)<<10, python.Int(m.Used)<<10
	return w.fact("shutil.disk_usage()", w.record("usage", "total used free", total, used, total-used))
}

func (w *world) fillMetadata(m *python.Module) {
	missing := w.errorClass(m, "PackageNotFoundError", python.ModuleNotFoundError)
	w.define(m, functions{"version": func(c call) value {
		name := w.text(w.required(c, 0, "distribution_name"))
		w.Budget.Step(packageSteps)
		version := w.Host.PackageVersion(name)
		if version == "" && !w.Host.Placeholder {
			w.Raise(missing, "No package metadata was found for %s", name)
		}
		return w.fact("importlib.metadata.version()", w.NewStr(version))
	}})
}

func (w *world) fillGrp(m *python.Module) {
	w.define(m, functions{
		"getgrall": w.identifyBy(m, func(call) value { return w.NewList(w.allGroups()...) }),
		"getgrgid": w.identifyBy(m, w.findEntry(w.allGroups, "gr_gid", "gid")),
		"getgrnam": w.identifyBy(m, w.findEntry(w.allGroups, "gr_name", "name")),
	})
}

func (w *world) allGroups() (groups []value) {
	for _, parts := range w.table("/etc/group", 4) {
		id, _ := strconv.Atoi(parts[2])
		members := w.strings(strings.FieldsFunc(parts[3], func(r rune) bool { return r == ',' }))
		groups = append(groups, w.record("grp.struct_group", "gr_name gr_passwd gr_gid gr_mem", w.NewStr(parts[0]), w.NewStr(parts[1]), python.Int(id), members))
	}
	return groups
}
