from django.dispatch import Signal

# Sent inside an erasure's first transaction, with its `target` and the `doomed` ids by store. A higher app's store that
# can hold a person's words, such as a saved evaluation case, removes those rows and returns its counts.
erasure_requested = Signal()

# Sent by a preview, with the same arguments. Such a store returns the counts of all that it would remove.
erasure_previewed = Signal()

# Sent by the `erasure`'s job, outside any transaction. A copy that lies outside the tenant is removed now: the erasure
# completes only once every receiver has returned.
erasure_purging = Signal()
