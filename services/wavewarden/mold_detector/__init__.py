"""mold-detector: is each tag where, and on the way, its owner would be?"""
