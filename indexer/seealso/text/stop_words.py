"""Function words, which say nothing of a page's topic.

Published lists for search also hold words such as system, fire and value, so these are our own.
In other languages, inverse document frequency alone weighs function words down.
"""

_WORDS = {
    "en": """
        a about above after again against all also although am among an and another any are aren't
        as at be because been before being below between both but by can can't cannot could couldn't
        did didn't do does doesn't doing don't during each either for from had hadn't has hasn't
        have haven't having he her here hers herself him himself his how however i if in into is
        isn't it its itself just may me might more most must my myself neither no nor not of off on
        once only onto or other our ours ourselves out over shall she should shouldn't since so some
        such than that the their theirs them themselves then there therefore these they this those
        though through thus to too under unless until up upon very was wasn't we were weren't what
        when where whether which while who whom whose why will with within without won't would
        wouldn't yet you your yours yourself yourselves
    """,
    # Lemmas, so that they are known without Zemberek.
    "tr": """
        acaba ama ancak artık bazı belki ben beri bile bir biraz biri birkaç biz bkz böyle bu bura
        çok çünkü da daha de değil diğer diye dolayı eğer en etmek fakat gibi göre hangi hatta hem
        hep hepsi her herkes hiç hiçbir için ile ise işte kadar kendi ki kim mi mı mu mü nasıl ne
        nere niye o olmak ora oysa öyle pek rağmen sadece sen siz şey şöyle şu tüm üzere ve veya ya
        yahut yani yine zaten zira
    """,
    "de": """
        aber als am an auch auf aus bei bis da das dass dem den der des dich die dies doch du durch
        ein er es für fur hab hat hatt ich ihm ihn ihr im in ist man mein mich mir mit nach nicht
        noch nur ob od oder sein sich sie sind so um und uns vom von vor war was wenn wer werd wie
        wir wird wurd zu zum zur
    """,
    "es": """
        a al con de del el en es fue ha han la las le les lo los mas me mi muy ni no nos o por que
        se si sin son su sus te tu un y ya yo
    """,
    "fr": """
        a à au aux avec ce ces cet dan dans de du elle en est et il je la le leur lui ma me mon ne
        ni nous on ont ou où par pas pour que qui sa se si son sont sur ta te tu un une vous y
    """,
    "it": """
        a ad agli ai al che chi ci con da dal dei del di e è ed gli ha ho i il in io la le lei lo
        lui ma mi ne nei nel noi non o per se si su sul ti tra tu un una uno vi
    """,
    "nl": """
        aan al als bij dan dat de die dit door een en er had heb het hij ik in is je met naar niet
        nog of om ook op over te tot uit van voor was wat we wij ze zich zij zijn zo
    """,
    "pt": """
        a ao aos as com da das de do dos e é em eu foi já lhe mais mas me na nas no nos não o os ou
        por que se sem seu sua são te um uma
    """,
    "ru": """
        а без бы был в во вы да для до же за и из или их к как ли мы на не нет ни но о об он от по
        под при с со так то ты у что эт это я
    """,
}


# Sözlük writers quote English, whose function words are rare enough there to look like a topic.
_ENGLISH_IN_TURKISH = """
    about after all and are because been by could did does for from had have he how if into just
    like more my of or our out she should so some than that the their them then there they this
    to was we were what when where which who why will with would you your
"""


def stop_words(language: str) -> list[str]:
    quoted = _ENGLISH_IN_TURKISH if language == "tr" else ""
    return f"{_WORDS.get(language, '')} {quoted}".split()
