#!/bin/sh
# Plays the model in the manual's transcripts. It knows one bug: a discount that can make a price negative.
set -eu
cat >/dev/null
bug='return price - discount'
if ! grep -qs "$bug" cart.py; then
    echo 'VERDICT: APPROVE - 0 ISSUES FOUND'
    exit
fi
case $CRUCIBLE_ROLE in
extreme_adversary)
    echo 'FINDING: cart.py:2 - a large discount makes the total negative'
    echo "QUOTE: $bug"
    echo 'VERDICT: REJECT - 1 ISSUES FOUND'
    ;;
measured_adversary)
    echo 'F1: CONFIRMED - total(500, 800) is -300'
    echo 'VERDICT: REJECT - 1 ISSUES FOUND'
    ;;
developer)
    fixed=$(sed "s/$bug/return max(price - discount, 0)/" cart.py)
    echo "$fixed" >cart.py
    echo 'The total now stops at zero.'
    ;;
esac
