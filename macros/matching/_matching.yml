macros:
  - name: require_sound_items
    description: Fails the model for an item with a repeated key, or with no key, date, amount or currency.

  - name: recorded_matches
    description: What the ledger says of this model's matches and carried items.

  - name: add_item_steps
    description: Adds the steps that find which items are open.

  - name: item_states
    description: Each item, with its number, its pot and its state.

  - name: recorded_items
    description: Each item, with the match that it was last published in.

  - name: broken_matches
    description: Each recorded match of which an item has changed or gone, and how.

  - name: reopened_items
    description: The items of broken matches that a person had made, and why they broke.

  - name: placed_items
    description: Each item, and whether it is open.

  - name: waiting_items
    description: The open items, and whether each is new since the last run.

  - name: item_facts
    description: The open items and the recent matched look-alikes of the new ones, with any invoice or cheque number.

  - name: refused_items
    description: The items of each match that a person has rejected or undone.

  - name: item_number
    description: SQL for the number that stands for an item's side and key.

  - name: match_number
    description: SQL for a match's number, from the sum of its items' numbers.

  - name: add_pass
    description: Adds the steps of one pass.

  - name: open_where
    description: Adds a step with the open items that meet a pass's `where`.

  - name: judged_sets
    description: The items of those sets of a pass that become matches or suggestions.

  - name: described_sets
    description: Each set that a pass has found, with what its items have in common.

  - name: objections
    description: SQL for each thing that keeps a set from being matched or suggested.

  - name: reason_of
    description: SQL for the sentence that explains a pass's matches.

  - name: match
    description: A model with one row for each item of a source and a target, matched in passes as the model's `matching` says.
    arguments:
      - {name: source, description: 'The source of truth, such as the bank.'}
      - {name: target, description: 'What is held to it, such as the books.'}
      - {name: open_items, description: 'Optional. The items that were open on the day of the `opening`.'}

  - name: matching_of
    description: A node's `matching` settings, if it has any.

  - name: terms_comment
    description: A comment that tells the wrapper what each side reads, and which passes were used.

  - name: matched_items
    description: The model's last select.

  - name: reach_of
    description: The number of the last day that either side's data reaches.

  - name: overdue_items
    description: The items that are unmatched past `carry_days`, and those that a person has matched.

  - name: by_clue
    description: The open items, once for each of their clues.

  - name: over_days
    description: A window over the days within reach.

  - name: unique_pairs
    description: Each two items that are each other's only counterpart.

  - name: pairs_as_sets
    description: Pairs, as a row for each item.

  - name: balanced_sets
    description: Groups of items whose two sides add up to the same amount.

  - name: add_neighbours_step
    description: Adds a step with each item's few neighbours on the other side.

  - name: linked_items
    description: Each two open items of opposite sides that share a rare reference.

  - name: sets_by_zero
    description: Each item that moves no money.

  - name: sets_by_reference
    description: Two items with one reference and one amount.

  - name: sets_by_reference_sums
    description: Items that references link, and whose sides add up alike.

  - name: sets_by_columns
    description: Items that are equal in some columns, and whose sides add up alike.

  - name: sets_by_amount
    description: The only two items of an amount within the window.

  - name: sets_by_equal_items
    description: As many items of one amount on each side.

  - name: sets_by_total
    description: One line, and the day or the batch whose total it is.

  - name: bundled_items
    description: The items of each day or batch, with its total.

  - name: sets_by_reversal
    description: An item and its reversal, on one side.

  - name: add_reference_steps
    description: Adds the steps that find references in the items' text.

  - name: punctuated_numbers
    description: The runs of digits that have punctuation in them.

  - name: tokens_of_items
    description: Each number or code in each item's text.

  - name: references_of_items
    description: The tokens that can be references, with how many items hold each.

  - name: add_clue_steps
    description: Adds the steps that the passes on amounts go by, unless they are there.

  - name: month_words
    description: The names of months, as a pattern.

  - name: reversal_words
    description: The words by which an item says that it reverses another, as a pattern.

  - name: names_of_items
    description: The words of each item's text that may be a name.

  - name: clues_of_items
    description: Each open item's references and names.

  - name: marks_of_items
    description: For each open item, what speaks against matching it on its amount.

  - name: is_building
    description: Whether dbt will run this model, and not only compile it.

  - name: in_steps
    description: A query over named steps, which a build stores one by one.

  - name: names_read_by
    description: The names that follow `from` or `join` in a query.

  - name: reading_steps
    description: A query, with the stored steps that it reads under their own names.

  - name: drop_steps
    description: Drops the steps that the model's last select read.

  - name: sets_by_rivals
    description: Each two items of one amount that may belong together.

  - name: sets_by_difference
    description: Two items of nearly one amount.

  - name: sets_by_subset
    description: One line, and a few items that add up to it.

  - name: add_ranking_step
    description: Adds the step that ranks each item's suggestions.

  - name: matching_terms
    description: The model's settings, checked, with SQL for its items.

  - name: names_that_match_gives
    description: The names that a `by` column cannot have.

  - name: items_of
    description: One side's rows as items.

  - name: items_brought_forward
    description: The rows of `open_items` as items.

  - name: kinds_of_pass
    description: Each kind of pass, with its settings and their defaults.

  - name: default_passes
    description: The passes of a model that names none.

  - name: passes_of
    description: A list of passes, checked and filled in.

  - name: has_word
    description: SQL for whether an item's text has one of some words.

  - name: document_number
    description: SQL for the number of the invoice or the cheque that an item's text names.

  - name: ways_to_pay
    description: Each way of paying, and a pattern of its words.

  - name: recurring_words
    description: The words of a payment that comes again and again, as a pattern.

  - name: way_bits
    description: The bits that stand for some ways of paying.

  - name: ways_named
    description: SQL for the bits of the ways that a payment's text names.

  - name: month_named
    description: SQL for the month that an item's text names.

  - name: common_words
    description: The words that are no names.
