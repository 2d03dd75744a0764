// Package fingerprint tells whether two commits make the identical change, wherever they branch from their
// base. It does no I/O.
//
// A fingerprint covers all of a diff but what a clean rebase moves: line numbers, the blob ids of text
// files, and how similar a renamed file is. The lines around a change and the heading of each hunk stay,
// since they are all that says where a change is. Git's patch ids would not do: they ignore whitespace.
package fingerprint

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/pull"
)

// A Change is GitHub's comparison in both its forms. Only the diff has modes and exact bytes; only the
// list of files has full blob ids, and counts that show whether the diff is whole.
type Change struct {
	// Diff is what `git diff base...commit` prints.
	Diff string
	Size pull.Size
	// Blobs are the full ids of the changed files afterwards, or before where a file was removed.
	Blobs []string
}

// Of returns the change's fingerprint, or [pull.Unprintable].
func Of(change Change) pull.Fingerprint {
	diff, isDiff := strings.CutPrefix(change.Diff, fileStart)
	if !isDiff || !strings.HasSuffix(diff, "\n") {
		return pull.Unprintable
	}
	var essence strings.Builder
	var size pull.Size
	for file := range strings.SplitSeq(strings.TrimSuffix(diff, "\n"), "\n"+fileStart) {
		size.Files++
		if !writeFile(&essence, &size, strings.Split(file, "\n"), change.Blobs) {
			return pull.Unprintable
		}
	}
	if size != change.Size {
		return pull.Unprintable
	}
	var befores, afters strings.Builder
	for _, ids := range indexLines.FindAllStringSubmatch(change.Diff, -1) {
		befores.WriteString(ids[1])
		afters.WriteString(ids[2])
	}
	return pull.Fingerprint(digest(&essence, 16) + "." + digest(&befores, 6) + "." + digest(&afters, 6))
}

func digest(text *strings.Builder, size int) string {
	sum := sha256.Sum256([]byte(text.String()))
	return base64.RawURLEncoding.EncodeToString(sum[:size])
}

// Same reports whether two fingerprints are of the identical change. A fingerprint has three parts: the
// diff, and the files before and after it. Where the files before are the same, those after must be too,
// which catches lines that moved to a place that looks alike.
func Same(a, b pull.Fingerprint) bool {
	x, y := strings.Split(string(a), "."), strings.Split(string(b), ".")
	return len(x) == 3 && len(y) == 3 && x[0] == y[0] && (x[1] != y[1] || x[2] == y[2])
}

const fileStart = "diff --git "

var (
	// The two digits that start a mode tell a file from a link and a submodule.
	indexLine  = regexp.MustCompile(`^index ([0-9a-f]{7,})\.\.([0-9a-f]{7,})(?: (\d\d)\d{4})?$`)
	indexLines = regexp.MustCompile(`(?m)^index ([0-9a-f]{7})[0-9a-f]*\.\.([0-9a-f]{7})`)
	hunkStart  = regexp.MustCompile(`^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@`)
)

// writeFile writes what counts of one file's lines, and adds them to size. It reports whether they say
// all that changed.
func writeFile(essence *strings.Builder, size *pull.Size, lines, blobs []string) bool {
	var before, after string
	inHunks := false
	essence.WriteString(fileStart + lines[0] + "\n")
	for _, line := range lines[1:] {
		switch {
		case strings.HasPrefix(line, "@@"):
			inHunks, line = true, hunkStart.ReplaceAllLiteralString(line, "@@")
		case inHunks && strings.HasPrefix(line, "+"):
			size.Additions++
		case inHunks && strings.HasPrefix(line, "-"):
			size.Deletions++
		case inHunks:
		case strings.HasPrefix(line, "similarity index "), strings.HasPrefix(line, "dissimilarity index "):
			continue
		case strings.HasPrefix(line, "index "):
			ids := indexLine.FindStringSubmatch(line)
			if ids == nil {
				return false
			}
			before, after, line = ids[1], ids[2], "index "+ids[3]
		}
		essence.WriteString(line + "\n")
	}
	if inHunks || before == "" {
		return true
	}
	// The content changed and no lines show how, so its id stands for it. The id before, of which only the
	// shortest abbreviation is steady, shows a conflict that was resolved by overwriting the base's version.
	listed := after
	if strings.Trim(after, "0") == "" {
		listed = before
	}
	blob := expand(listed, blobs)
	essence.WriteString("blob " + before[:7] + " " + blob + "\n")
	return blob != ""
}

// expand returns the one full id that starts with abbreviation, or "".
func expand(abbreviation string, blobs []string) (full string) {
	const shortestID = 40
	for _, blob := range blobs {
		if len(blob) >= shortestID && strings.HasPrefix(blob, abbreviation) {
			if full != "" && full != blob {
				return ""
			}
			full = blob
		}
	}
	return full
}
