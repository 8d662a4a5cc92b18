// Package workload names workloads, and stores what is to be trained for each.
package workload

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/foresail-dev/foresail/scorer/series"
)

// The site and namespace of a workload for which none is given.
const (
	DefaultSite      = "default"
	DefaultNamespace = "default"
)

const (
	maxLabel = 63
	maxName  = 253
	label    = `[a-z0-9]([a-z0-9-]*[a-z0-9])?`
)

var (
	labelPattern  = regexp.MustCompile(`^` + label + `$`)
	namePattern   = regexp.MustCompile(`^` + label + `(\.` + label + `)*$`)
	signalPattern = regexp.MustCompile(`^` + label + `(:` + label + `)?$`)
	notInName     = regexp.MustCompile(`[^a-z0-9]+`)
)

// Key names a workload. Its parts follow Kubernetes' rules for names, so that
// none can reach outside its own folder or subject.
type Key struct {
	Site      string `json:"site"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// ParseKey reads "namespace/name", or "name" in the default namespace.
func ParseKey(site, text string) (Key, error) {
	key := Key{site, DefaultNamespace, text}
	if namespace, name, found := strings.Cut(text, "/"); found {
		key = Key{site, namespace, name}
	}
	return key, key.Validate()
}

// NameFrom makes a name of free text, such as a file's name. A valid name is
// kept as it is; the result is empty if text has no ASCII letter or digit.
func NameFrom(text string) string {
	if text = strings.ToLower(text); len(text) <= maxName && namePattern.MatchString(text) {
		return text
	}
	name := notInName.ReplaceAllString(text, "-")
	return strings.Trim(name[:min(len(name), maxName)], "-")
}

// String returns "namespace/name".
func (k Key) String() string { return k.Namespace + "/" + k.Name }

// Folder returns where the workload's objects are within one area of the bucket.
func (k Key) Folder(area string) string { return k.Site + "/" + area + "/" + k.String() + "/" }

// Validate reports the first part that is not a valid name.
func (k Key) Validate() error {
	if err := cmp.Or(ValidateLabel("site", k.Site), ValidateLabel("namespace", k.Namespace)); err != nil {
		return err
	}
	if len(k.Name) > maxName || !namePattern.MatchString(k.Name) {
		return fmt.Errorf("workload name %.80q must be 1 to %d lower-case letters, digits, hyphens and dots, with a letter or digit at each end", k.Name, maxName)
	}
	return nil
}

// ValidateLabel checks the name of a site or a namespace; what says which, for the error.
func ValidateLabel(what, name string) error {
	if len(name) > maxLabel || !labelPattern.MatchString(name) {
		return fmt.Errorf("%s %.80q must be 1 to %d lower-case letters, digits and hyphens, with a letter or digit at each end", what, name, maxLabel)
	}
	return nil
}

// ValidateSignal checks that a signal's name can be stored.
func ValidateSignal(signal series.Signal) error {
	if len(signal) > 2*maxLabel || !signalPattern.MatchString(string(signal)) {
		return fmt.Errorf("signal %.80q must be lower-case letters, digits and hyphens, as in cpu or memory:app", signal)
	}
	return nil
}
