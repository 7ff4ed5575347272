"""Terms that are left over from markup, and say nothing of a document's subject."""

# The mark of a retweet, and the start of an address that its length limit cut off.
TWEET_MARKS = "rt htt"
# What is left of entities and web addresses that were stripped of their signs, or cut short.
WEB_MARKS = "amp apos gt lt mdash nbsp ndash quot http https www"
