// Package convert reads the HPAs and VPAs that users have, to replay them as
// baselines and to write the PredictiveScaler that would replace them.
package convert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

// MaxBytes is the most that Read takes.
const MaxBytes = 8 << 20

// Autoscaler is what HPAs and VPAs have in common.
type Autoscaler struct {
	Name, Namespace string
	Target          v1alpha1.TargetRef
	Dropped         []string // what a PredictiveScaler or the replay leaves out, a sentence each
}

func (a *Autoscaler) drop(format string, args ...any) {
	a.Dropped = append(a.Dropped, fmt.Sprintf(format, args...))
}

func (a *Autoscaler) targets(namespace, name string) bool {
	return a.Target.Name == name && (namespace == "" || a.Namespace == "" || a.Namespace == namespace)
}

// Manifests holds what was read. The zero value has none.
type Manifests struct {
	HPAs      []*HPA
	VPAs      []*VPA
	Templates []*Template
}

func (m *Manifests) count() int { return len(m.HPAs) + len(m.VPAs) + len(m.Templates) }

// Read adds the HPAs, VPAs and workloads in YAML or JSON documents, or in the lists that
// kubectl prints. Objects of other kinds are passed over.
func (m *Manifests) Read(r io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return err
	}
	if len(text) > MaxBytes {
		return fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)
	}
	before := m.count()
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := m.addDocument(document); err != nil {
			return err
		}
	}
	if m.count() == before {
		return errors.New("it holds no HorizontalPodAutoscaler, VerticalPodAutoscaler, Deployment or StatefulSet")
	}
	return nil
}

type object struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     json.RawMessage
}

func (m *Manifests) addDocument(document json.RawMessage) error {
	var top struct {
		object
		Items []object
	}
	if len(document) > 0 && json.Unmarshal(document, &top) != nil {
		return errors.New("it is not a Kubernetes manifest")
	}
	for _, o := range append(top.Items, top.object) {
		if err := m.add(o); err != nil {
			return fmt.Errorf("%s %q: %w", o.Kind, o.Metadata.Name, err)
		}
	}
	return nil
}

func (m *Manifests) add(o object) error {
	switch o.Kind {
	case "HorizontalPodAutoscaler":
		hpa, err := readHPA(o)
		if err != nil {
			return err
		}
		m.HPAs = append(m.HPAs, hpa)
	case "VerticalPodAutoscaler":
		vpa, err := readVPA(o)
		if err != nil {
			return err
		}
		m.VPAs = append(m.VPAs, vpa)
	case "Deployment", "StatefulSet":
		template, err := readTemplate(o)
		if err != nil {
			return err
		}
		m.Templates = append(m.Templates, template)
	}
	return nil
}

// Existing is what scales one workload today. Any part may be nil.
type Existing struct {
	HPA      *HPA
	VPA      *VPA
	Template *Template
}

// For returns what concerns a workload. If it is the only workload,
// a lone one of each kind is taken to be its own whatever the name, as a file's name says little.
func (m Manifests) For(namespace, name string, only bool) Existing {
	return Existing{find(m.HPAs, namespace, name, only), find(m.VPAs, namespace, name, only), find(m.Templates, namespace, name, only)}
}

func find[A interface {
	targets(namespace, name string) bool
}](all []A, namespace, name string, only bool) (found A) {
	for _, autoscaler := range all {
		if autoscaler.targets(namespace, name) || only && len(all) == 1 {
			return autoscaler
		}
	}
	return found
}
