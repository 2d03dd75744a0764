package githubsim

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A fileDiff is one file's part of a diff.
type fileDiff struct {
	status        string
	path, oldPath string
	// blob is the file's id afterwards, or before if it was removed.
	blob string
	// patch is the hunks. It is empty where no line of text changed.
	patch string
}

func (c change) diff() fileDiff {
	d := fileDiff{status: c.status, path: c.path, oldPath: c.oldPath, blob: blobSHA(c.after)}
	if c.status == removed {
		d.blob = blobSHA(c.before)
	}
	if !binary(c.before) && !binary(c.after) {
		d.patch = hunks(string(diff.Diff("a", []byte(c.before), "b", []byte(c.after))))
	}
	return d
}

// gitDiff returns the change as `git diff --full-index` prints it.
func (c change) gitDiff() string {
	before, after := blobSHA(c.before), blobSHA(c.after)
	from, to, header, mode := "a/"+c.oldPath, "b/"+c.path, "", " 100644"
	switch c.status {
	case added:
		header, from, before, mode = "new file mode 100644\n", "/dev/null", noSHA, ""
	case removed:
		header, to, after, mode = "deleted file mode 100644\n", "/dev/null", noSHA, ""
	case renamed:
		header = fmt.Sprintf("rename from %s\nrename to %s\n", c.oldPath, c.path)
	}
	text := fmt.Sprintf("diff --git a/%s b/%s\n%s", cmp.Or(c.oldPath, c.path), c.path, header)
	if before != after {
		text += fmt.Sprintf("index %s..%s%s\n", before, after, mode)
	}
	if patch := c.diff().patch; patch != "" {
		text += fmt.Sprintf("--- %s\n+++ %s\n%s", from, to, patch)
	} else if c.before != c.after {
		text += fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	}
	return text
}

// parseDiff reads what `git diff` prints.
func parseDiff(text string) []fileDiff {
	return mapped(strings.Split("\n"+strings.TrimSuffix(text, "\n"), "\ndiff --git ")[1:], parseFileDiff)
}

func parseFileDiff(text string) fileDiff {
	header, _, _ := strings.Cut(text, "\n@@ ")
	// The first line names the file twice, unless it was renamed, when later lines give both names.
	names, _, _ := strings.Cut(header, "\n")
	d := fileDiff{status: modified, patch: hunks(text), path: strings.TrimPrefix(unquote(names[:len(names)/2]), "a/")}
	for line := range strings.SplitSeq(header, "\n") {
		fields := strings.SplitN(line+"  ", " ", 3)
		switch rest := strings.TrimSpace(fields[2]); {
		case fields[0] == "new" && fields[1] == "file":
			d.status = added
		case fields[0] == "deleted":
			d.status = removed
		case fields[0] == "rename" && fields[1] == "from":
			d.status, d.oldPath = renamed, unquote(rest)
		case fields[0] == "rename":
			d.path = unquote(rest)
		case fields[0] == "index":
			before, after, _ := strings.Cut(fields[1], "..")
			if d.blob = after; d.status == removed {
				d.blob = before
			}
		}
	}
	if d.status == modified && d.blob == "" {
		d.status = modeChanged
	}
	return d
}

// unquote undoes git's quoting of an unusual path.
func unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil {
		return plain
	}
	return path
}

// hunks returns a file's diff without its header.
func hunks(text string) string {
	if at := strings.Index(text, "\n@@ "); at >= 0 {
		return text[at+1:]
	}
	return ""
}

func (d fileDiff) additions() int { return strings.Count(d.patch, "\n+") }
func (d fileDiff) deletions() int { return strings.Count(d.patch, "\n-") }

// diffs returns the pull request's change, as git gave it if its head says so.
func (p *Pull) diffs() []fileDiff {
	if p.head.Diff != "" {
		return parseDiff(p.head.Diff)
	}
	return mapped(p.files, change.diff)
}

func (p *Pull) count(lines func(fileDiff) int) (sum int) {
	for _, d := range p.diffs() {
		sum += lines(d)
	}
	return sum
}

func (d fileDiff) json(head *commit) object {
	at := head.SHA + "/" + escapePath(d.path)
	file := object{
		"filename": d.path, "status": d.status, "sha": orNull(d.blob),
		"additions": d.additions(), "deletions": d.deletions(), "changes": d.additions() + d.deletions(),
		"blob_url": head.repo.URL() + "/blob/" + at, "raw_url": head.repo.URL() + "/raw/" + at,
		"contents_url": head.repo.apiURL() + "/contents/" + escapePath(d.path) + "?ref=" + head.SHA,
	}
	if d.status == renamed {
		file["previous_filename"] = d.oldPath
	}
	if d.patch != "" {
		file["patch"] = strings.TrimSuffix(d.patch, "\n")
	}
	return file
}
