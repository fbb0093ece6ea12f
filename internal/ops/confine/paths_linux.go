package confine

import (
	"os"
	"path/filepath"
)

// maxLinks is the kernel's own limit on a chain of symbolic links.
const maxLinks = 40

// readable returns what must be allowed for paths to stay readable. A rule is
// tied to an inode, so a file that may be replaced needs one on its folder.
func readable(paths []string) (allowed []string) {
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		allowed = append(allowed, path)
		if !info.IsDir() {
			allowed = append(allowed, homesOf(path)...)
			continue
		}
		allowed = append(allowed, versionsOf(path)...)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			link := filepath.Join(path, entry.Name())
			if target, err := os.Stat(link); err == nil && entry.Type() == os.ModeSymlink && target.Mode().IsRegular() {
				allowed = append(append(allowed, link), homesOf(link)...)
			}
		}
	}
	return allowed
}

// homesOf returns the folder of a file and of each link on the way to it, as
// in certbot's live and archive folders, but never the root.
func homesOf(file string) (folders []string) {
	for range maxLinks {
		folder, err := filepath.EvalSymlinks(filepath.Dir(file))
		if err != nil {
			break
		}
		if folder != "/" {
			folders = append(append(folders, folder), versionsOf(filepath.Dir(file))...)
		}
		if file, err = os.Readlink(file); err != nil {
			break
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(folder, file)
		}
	}
	return folders
}

// versionsOf returns the parent of a folder that is a link to its sibling, such
// as current -> v1, since the next version will be another sibling.
func versionsOf(folder string) []string {
	parent, parentErr := filepath.EvalSymlinks(filepath.Dir(folder))
	target, err := filepath.EvalSymlinks(folder)
	if parentErr != nil || err != nil || parent == "/" || filepath.Dir(target) != parent || filepath.Base(target) == filepath.Base(folder) {
		return nil
	}
	return []string{parent}
}
