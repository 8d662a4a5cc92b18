package registry

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/internal/document"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

const (
	receiptArea = "receipts"
	receiptFile = "receipt.json"
)

// Receipt is the trainer's note of its last visit to a workload or a Pool. It
// only saves work: one that is lost or out of date costs a training.
type Receipt struct {
	// Inputs is a digest of all that was trained on. It is empty until the visit succeeds.
	Inputs string   `json:"inputs"`
	Slots  []string `json:"slots,omitempty"` // those that had a live model after it
}

// Receipt returns the owner's receipt, which is empty if none can be understood.
func (r *Registry) Receipt(ctx context.Context, owner workload.Key) (Receipt, error) {
	var receipt Receipt
	err := document.Get(ctx, r.bucket, owner.Folder(receiptArea)+receiptFile, &receipt)
	if errors.Is(err, bucket.ErrNotFound) || bucket.Unreadable(err) {
		return Receipt{}, nil
	}
	return receipt, err
}

// WriteReceipt replaces the owner's receipt.
func (r *Registry) WriteReceipt(ctx context.Context, owner workload.Key, receipt Receipt) error {
	return document.Put(ctx, r.bucket, owner.Folder(receiptArea)+receiptFile, receipt)
}

// Visits returns when each receipt of a site was last written, by the bucket's clock.
func (r *Registry) Visits(ctx context.Context, site string) (map[workload.Key]time.Time, error) {
	folder := site + "/" + receiptArea + "/"
	objects, err := r.bucket.List(ctx, folder)
	visits := map[workload.Key]time.Time{}
	for _, object := range objects {
		if parts := strings.Split(strings.TrimPrefix(object.Key, folder), "/"); len(parts) == 3 {
			visits[workload.Key{Site: site, Namespace: parts[0], Name: parts[1]}] = object.Modified
		}
	}
	return visits, err
}
