"""Operations on plans, the ledger and limits."""
