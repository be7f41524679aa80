# Stumps voting on new rows: the twin of models/stumps.py's `running_votes`.
#
# NumPy goes through all of X once for each stump. Here every stump votes on one block
# of rows while it is in cache. The votes are added in the same order as in NumPy, so
# they have the same bits.

from cpython.pyport cimport PY_SSIZE_T_MAX

ctypedef struct Voter:
    Py_ssize_t feature, left, right
    double threshold, vote


cdef inline void add_vote(
    In x, double threshold, double if_left, double if_right, Out votes
) noexcept nogil:
    """A branch on x would be mispredicted half of the time. A choice between two
    numbers is one vector instruction, and no branch."""
    cdef Py_ssize_t i
    for i in range(BLOCK):
        votes[i] += if_left if x[i] <= threshold else if_right


cdef class Ballot:
    """Stumps, each (feature, threshold, left, right, error, vote), ready to vote."""

    cdef Workspace space
    cdef Voter* voters
    cdef Py_ssize_t n_stumps, K, n_columns

    def __cinit__(self, stumps, Py_ssize_t n_classes):
        stumps = tuple(stumps)
        self.n_stumps, self.K = len(stumps), n_classes
        self.space = Workspace(self.n_stumps * sizeof(Voter) // sizeof(double))
        self.voters = <Voter*> self.space.start
        cdef Voter v
        cdef Py_ssize_t t
        for t in range(self.n_stumps):
            v.feature, v.threshold, v.left, v.right, _, v.vote = stumps[t]
            if not (0 <= v.left < self.K and 0 <= v.right < self.K):
                raise ValueError(f"a stump's classes must be within 0:{self.K}")
            if not 0 <= v.feature < PY_SSIZE_T_MAX:
                raise ValueError("a stump's feature must be a column of X")
            self.n_columns = max(self.n_columns, v.feature + 1)
            self.voters[t] = v

    def count(self, X, double[:, :] out not None):
        """Fill `out` with each row's votes for each class."""
        cdef Table table = Table(X)
        cdef Py_ssize_t n = table.n_rows, p = table.n_columns
        if p < self.n_columns:
            raise ValueError("a stump's feature must be a column of X")
        if out.shape[0] != n or out.shape[1] != self.K:
            raise ValueError(f"the votes need shape ({n}, {self.K})")

        cdef Workspace space = Workspace((p + self.K) * BLOCK + 2 * p)
        cdef double* Z = space.start
        cdef double* votes = Z + p * BLOCK
        cdef double* centre = votes + self.K * BLOCK
        cdef double* factor = centre + p
        cdef Py_ssize_t i, k, size, first = 0
        with nogil:
            for i in range(p):
                factor[i] = 1  # (x − 0)·1 is x exactly
            while first < n:
                size = min(BLOCK, n - first)
                table.read_rows(first, size, centre, factor, Z)
                self.count_block(Z, votes)
                for k in range(self.K):
                    for i in range(size):
                        out[first + i, k] = votes[k * BLOCK + i]
                first += BLOCK

    cdef void count_block(self, const double* Z, double* votes) noexcept nogil:
        cdef Py_ssize_t t
        cdef Voter v
        cdef const double* x
        memset(votes, 0, self.K * BLOCK * sizeof(double))
        for t in range(self.n_stumps):
            v = self.voters[t]
            x = Z + v.feature * BLOCK
            add_vote(x, v.threshold, v.vote, 0, votes + v.left * BLOCK)
            add_vote(x, v.threshold, 0, v.vote, votes + v.right * BLOCK)
