package verdicts

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	lineSuffix = regexp.MustCompile(`(:L?\d+|#L\d+|::).*$`)
	pathShape  = regexp.MustCompile(`^[\pL\pN_.*?/@+{}\[\](),$-]+$`)
	extension  = regexp.MustCompile(`^\.([a-z][a-z0-9]{0,9}|[A-Z]{1,2}|\*|\{[a-z0-9,]+\})$`)
	// sourceExtensions tell a file from a method or a host, where a word has no slash.
	sourceExtensions = strings.Fields(".go .mod .sum .py .js .jsx .mjs .ts .tsx .rs .rb .java .kt .swift .c .h .cc .cpp .cs .php .sh .sql .css .scss .html .vue " +
		".svelte .md .txt .json .yml .yaml .toml .xml .lock .proto .tf .ini .cfg .env")
	bareFiles = strings.Fields("Makefile Dockerfile LICENSE README CHANGELOG CODEOWNERS Gemfile Rakefile Justfile Procfile Jenkinsfile")
	notFiles  = strings.Fields("e.g i.e a.k.a node.js next.js vue.js react.js nuxt.js express.js n/a and/or")
)

// pathsIn lists the files that a text names, without line numbers. Where the text is listed as files, less proof is needed.
func pathsIn(text string, listed bool) []string {
	var paths []string
	for word := range strings.FieldsSeq(text) {
		if !strings.ContainsAny(word, "./") && !listed {
			continue
		}
		if p := cleanPath(word); isFile(p, listed) {
			paths = append(paths, keep(p))
		}
	}
	return paths
}

// cleanPath takes the punctuation and line numbers from around a word.
func cleanPath(word string) string {
	word = strings.TrimLeft(word, `"'“‘`)
	if !strings.Contains(word, ")/") {
		word = strings.TrimLeft(word, "(")
	}
	if strings.ContainsAny(word, ":#") {
		word = lineSuffix.ReplaceAllString(word, "")
	}
	word = strings.TrimRight(word, `.,;:)"'”’`)
	return strings.TrimPrefix(strings.ReplaceAll(word, `\`, "/"), "./")
}

func isFile(p string, listed bool) bool {
	const longest = 300
	if p == "" || len(p) > longest || slices.Contains(notFiles, strings.ToLower(p)) || !strings.ContainsFunc(p, unicode.IsLetter) {
		return false
	}
	ext, inFolder := path.Ext(p), strings.Contains(p, "/")
	if !slices.Contains(bareFiles, path.Base(p)) && !slices.Contains(sourceExtensions, ext) {
		if !listed && !inFolder || !extension.MatchString(ext) && (!listed || !inFolder) {
			return false
		}
	}
	return pathShape.MatchString(p)
}

func unique(all []string) []string {
	if len(all) < 2 {
		return all
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(s string) bool {
		repeat := seen[s]
		seen[s] = true
		return repeat
	})
}
