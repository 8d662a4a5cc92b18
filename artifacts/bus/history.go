package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/foresail-dev/foresail/artifacts/workload"
)

const (
	// queueBytes bounds the history that waits for a trainer. A full queue
	// refuses more, which then stays in the sender's spool.
	queueBytes = 512 << 20
	// A batch is fetched a few messages at a time, until it has this many or is this large.
	fetchMessages, batchMessages, batchBytes = 16, 4096, 16 << 20
	// fetchWait allows for the server telling a consumer of a message only after it has told the sender.
	fetchWait = 200 * time.Millisecond
	// redeliverAfter is when history that a killed trainer took is offered again.
	redeliverAfter = 2 * time.Minute
)

func (b *Bus) historySubject() string { return b.site + ".foresail.v1.history." }

func (b *Bus) openHistory(ctx context.Context) (jetstream.Stream, error) {
	stream, err := b.home.Stream(ctx, b.storeName("history"))
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	return b.home.CreateStream(ctx, jetstream.StreamConfig{
		Name: b.storeName("history"), Subjects: []string{b.historySubject() + ">"},
		Retention: jetstream.WorkQueuePolicy, MaxBytes: queueBytes, Discard: jetstream.DiscardNew,
	})
}

// SendHistory queues a message about one workload for DrainHistory, and returns once the server has it.
func (b *Bus) SendHistory(ctx context.Context, key workload.Key, message []byte) error {
	if err := b.Reachable(); err != nil {
		return err
	}
	err := b.history.use(ctx, func(jetstream.Stream) error {
		_, err := b.home.Publish(ctx, b.historySubject()+toTokens.Replace(key.String()), message)
		return err
	})
	if err != nil {
		return fmt.Errorf("sending history to %s: %w", b, err)
	}
	return nil
}

// Progress is how far the site's queue of history has come.
type Progress struct {
	Created time.Time // another time means another queue: the first is lost
	Sent    uint64    // the number of the last message
	Drained uint64    // the number up to which all are in the bucket
}

// HistoryProgress tells a sender what it need no longer keep.
func (b *Bus) HistoryProgress(ctx context.Context) (p Progress, err error) {
	if err := b.Reachable(); err != nil {
		return p, err
	}
	read := func(stream jetstream.Stream) error {
		info, err := stream.Info(ctx)
		if err == nil {
			p = Progress{Created: info.Created, Sent: info.State.LastSeq, Drained: max(info.State.FirstSeq, 1) - 1}
		}
		return err
	}
	if err = b.history.use(ctx, read); errors.Is(err, jetstream.ErrStreamNotFound) {
		err = b.history.use(ctx, read) // which makes it anew
	}
	if err != nil {
		return p, fmt.Errorf("reading the queue of history on %s: %w", b, err)
	}
	return p, nil
}

// Queued is one message of history, with the workload that its subject names.
type Queued struct {
	Key     workload.Key
	Message []byte
}

// DrainHistory hands the site's queue to store in batches, oldest first, until
// it is empty. A batch leaves the queue only when store returns nil.
func (b *Bus) DrainHistory(ctx context.Context, store func([]Queued) error) error {
	// Only a sender creates the queue, as it reserves space on the server.
	consumer, err := b.home.CreateOrUpdateConsumer(ctx, b.storeName("history"), jetstream.ConsumerConfig{
		Durable: "drain", AckPolicy: jetstream.AckExplicitPolicy, AckWait: redeliverAfter, MaxAckPending: -1,
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	for more := true; more && err == nil; {
		more, err = b.drainBatch(ctx, consumer, store)
	}
	if err != nil {
		return fmt.Errorf("draining history from %s: %w", b, err)
	}
	return nil
}

func (b *Bus) drainBatch(ctx context.Context, consumer jetstream.Consumer, store func([]Queued) error) (more bool, err error) {
	messages, err := fetchBatch(consumer)
	if len(messages) == 0 {
		return false, err
	}
	batch := make([]Queued, len(messages))
	for i, message := range messages {
		// An invalid name reaches store, which refuses it as it does any other bad message.
		key, _ := workload.ParseKey(b.site, fromTokens.Replace(strings.TrimPrefix(message.Subject(), b.historySubject())))
		batch[i] = Queued{key, message.Data()}
	}
	err = store(batch)
	for _, message := range messages {
		if err != nil {
			_ = message.Nak() // else it comes back after redeliverAfter
		} else {
			err = message.DoubleAck(ctx)
		}
	}
	return true, err
}

func fetchBatch(consumer jetstream.Consumer) (messages []jetstream.Msg, err error) {
	for size := 0; len(messages) < batchMessages && size < batchBytes; {
		fetched, err := consumer.Fetch(fetchMessages, jetstream.FetchMaxWait(fetchWait))
		if err != nil {
			return messages, err
		}
		before := len(messages)
		for message := range fetched.Messages() {
			messages, size = append(messages, message), size+len(message.Data())
		}
		if len(messages)-before < fetchMessages {
			return messages, fetched.Error()
		}
	}
	return messages, nil
}
