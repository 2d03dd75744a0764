package githubsim

import (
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

// hunks returns a file's diff without its header.
func hunks(text string) string {
	if at := strings.Index(text, "\n@@ "); at >= 0 {
		return text[at+1:]
	}
	return ""
}

func (d fileDiff) additions() int { return strings.Count(d.patch, "\n+") }
func (d fileDiff) deletions() int { return strings.Count(d.patch, "\n-") }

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
