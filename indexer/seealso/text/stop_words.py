"""Function words, which say nothing of a page's topic."""

ENGLISH = """
a about above after again against all also although am among an and another any are aren't as at
be because been before being below between both but by can can't cannot could couldn't did didn't
do does doesn't doing don't during each either for from had hadn't has hasn't have haven't having
he her here hers herself him himself his how however i if in into is isn't it its itself just may
me might more most must my myself neither no nor not of off on once only onto or other our ours
ourselves out over shall she should shouldn't since so some such than that the their theirs them
themselves then there therefore these they this those though through thus to too under unless
until up upon very was wasn't we were weren't what when where whether which while who whom whose
why will with within without won't would wouldn't yet you your yours yourself yourselves
"""

TURKISH = """
acaba ama ancak artık bazı belki ben beri bile bir biraz biri birkaç biz bkz böyle bu bura çok
çünkü da daha de değil diğer diye dolayı eğer en etmek fakat gibi göre hangi hatta hem hep hepsi her
herkes hiç hiçbir için ile ise işte kadar kendi ki kim mi mı mu mü nasıl ne nere niye o olmak ora
oysa öyle pek rağmen sadece sen siz şey şöyle şu tüm üzere ve veya ya yahut yani yine zaten zira
"""


def stop_words(language: str) -> list[str]:
    return {"en": ENGLISH, "tr": TURKISH}.get(language, "").split()
